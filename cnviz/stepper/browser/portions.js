// A long lattice arrives a portion at a time (cnviz/stepper/portions.py). This asks for the next before it is needed.

const EARLY = 1 / 8; // of a portion's positions: how near its end the next is asked for

export const covers = ({ portion }, [start, end]) => portion.start <= start && end <= portion.end;
export const reaches = ({ portion }, position, spare = 0) =>
  portion.first + spare <= position && position <= portion.last - spare;

export class Portions {
  constructor(board) {
    this.board = board;
    this.waiters = [];
  }

  // One request is out at a time, so a drag does not queue up portions that nobody will see.
  load() {
    const { data, about } = this.board;
    if (this.asked?.about !== about || this.asked?.number === data.answers) this.asked = null;
  }

  // Whether the board can show its position.
  get reached() {
    return reaches(this.board.data, this.board.player.position);
  }

  // The times at the edges of the view, widened by some screens.
  span(screens) {
    const { scene, view, room } = this.board;
    const { data, axis } = scene;
    const [left, right] = [view.left - screens * room, view.left + (1 + screens) * room];
    return [data.edges[axis.cellAt(left)], data.edges[axis.cellAt(right) + 1]];
  }

  check() {
    const { data, player, scene, find } = this.board;
    const lacking = !this.reached || !covers(data, this.span(0));
    find(".frame").classList.toggle("fetching", lacking);
    find(".frame").setAttribute("aria-busy", lacking);
    if (!lacking) for (const resolve of this.waiters.splice(0)) resolve();
    const spare = EARLY * (data.portion.last - data.portion.first);
    const span = scene && this.span(1);
    if (this.asked || (reaches(data, player.position, spare) && covers(data, span))) return;
    this.asked = { about: this.board.about, number: data.answers + 1 };
    this.board.host.setStateValue("wanted", { ...this.asked, step: player.position, span, seeking: !this.reached });
  }

  // Resolves once all that is in view is here.
  arrival() {
    return new Promise((resolve) => {
      this.waiters.push(resolve);
      this.check();
    });
  }
}
