// Chosen positions of the stepper as numbered, captioned pictures in one zip. Each shows what the board would.

import { FILE_FONT, forFile, tag } from "./draw.js";
import { download, esc, plural } from "./payload.js";
import { zip } from "./zip.js";

const [PNG_WIDTH, PAD, LINE] = [1920, 14, 23];
const CAPTION_FONT = "Arial, Helvetica, sans-serif"; // as wide on every system, so a line that fits here fits there
const encoded = (text) => new TextEncoder().encode(text);
const pen = document.createElement("canvas").getContext("2d");

function wrapped(text, width) {
  pen.font = `18px ${CAPTION_FONT}`;
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && pen.measureText(longer).width <= width - 2 * PAD) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

// The sum or product that is being worked out, if any, with each factor's name in brackets.
function working(find) {
  const sum = find(".details dd:has(.factor + .factor)")?.cloneNode(true);
  for (const name of sum?.querySelectorAll("small") ?? []) name.textContent = ` (${name.textContent})`;
  return sum ? ` ${sum.textContent}` : "";
}

// What the board shows now.
function shot({ find, scene }) {
  const svg = find(".port svg");
  const { x, width, height } = svg.viewBox.baseVal;
  const headline = find(".headline").cloneNode(true);
  headline.querySelector(".prompt")?.remove(); // a picture has nothing to press
  const caption = headline.textContent + working(find);
  const drawing = Array.from(svg.children, (layer) => new XMLSerializer().serializeToString(layer)).join("");
  return { x, width, height, drawing, caption, where: find(".where").textContent, colours: scene.colours };
}

function frame({ x, width, height, drawing, caption, colours }, label, size) {
  const text = (y, fontSize, fill, words) =>
    tag("text", { x: PAD, y, "font-family": CAPTION_FONT, "font-size": fontSize, fill }, esc(words));
  const place = { y: size.top, width: size.width, height: (height * size.width) / width };
  const inner = [
    tag("rect", { width: size.width, height: size.height, fill: colours.ground }),
    text(22, 13, colours.soft, label),
    ...wrapped(caption, size.width).map((line, i) => text(46 + LINE * i, 18, colours.ink, line)),
    tag("svg", { ...place, viewBox: `${x} 0 ${width} ${height}`, "font-size": 13 }, drawing),
  ];
  const outer = {
    xmlns: "http://www.w3.org/2000/svg",
    width: size.width,
    height: size.height,
    "font-family": FILE_FONT,
  };
  return tag("svg", { ...outer, viewBox: `0 0 ${size.width} ${size.height}` }, inner.join(""));
}

async function png(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_WIDTH, Math.round((PNG_WIDTH * image.height) / image.width));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}

export class Slides {
  constructor(board) {
    this.board = board;
    const { find } = board;
    find(".mark").onclick = () => this.mark();
    find(".slides-open").onclick = () => this.open();
    find(".slides-close").onclick = () => find(".slides").close();
    find(".slides-save").onclick = () => this.save();
    find(".slides").onchange = () => this.describe();
  }

  // Kept with the utterance's view, for each construction of it.
  get marks() {
    const { view, data } = this.board;
    const construction = JSON.stringify(data.stages);
    view.marks ??= {};
    view.marks[construction] ??= new Set();
    return view.marks[construction];
  }

  mark() {
    const { position } = this.board.player;
    if (!this.marks.delete(position)) this.marks.add(position);
    this.show();
  }

  show() {
    const { find, player } = this.board;
    const marked = this.marks.has(player.position);
    find(".mark").setAttribute("aria-pressed", marked);
    find(".mark span").textContent = marked ? "★ Marked for the slides" : "☆ Mark this moment for the slides";
    this.board.showKeeping();
  }

  get kind() {
    return this.board.find(".slides [name=which]:checked").value;
  }

  positions(kind) {
    return kind === "marked" ? [...this.marks].sort((a, b) => a - b) : this.board.player.stops[kind];
  }

  // Of events too many for a zip, the board may have only the nearest.
  count(kind) {
    return kind === "event" ? this.board.player.events : this.positions(kind).length;
  }

  open() {
    const { find, root, player } = this.board;
    player.play(false);
    for (const choice of root.querySelectorAll(".slides [name=which]")) {
      const length = this.count(choice.value);
      choice.disabled = !length;
      choice.parentElement.querySelector("small").textContent = length ? plural(length, "picture") : "none yet";
    }
    find(`.slides [value=${this.marks.size ? "marked" : "step"}]`).checked = true;
    this.describe();
    find(".slides").showModal();
  }

  describe() {
    const { find, data } = this.board;
    const tooMany = this.count(this.kind) > data.mostSlides;
    find(".slides-save").disabled = tooMany;
    find(".slides-note").textContent = tooMany
      ? `A zip takes at most ${data.mostSlides} pictures. Mark those that you want, or skip more of the unlikely arcs.`
      : "Each is numbered and captioned, at the board's present zoom and in its theme.";
  }

  async shots() {
    const { board } = this;
    const [position, left] = [board.player.position, board.view.left];
    const [shots, positions] = [[], this.positions(this.kind)];
    for (const at of positions) {
      board.find(".slides-note").textContent = `Taking ${shots.length + 1} of ${positions.length}…`;
      board.player.position = at;
      board.draw(true);
      await board.portions.arrival();
      shots.push(
        forFile(() => {
          board.draw();
          return shot(board);
        }),
      );
    }
    [board.player.position, board.view.left] = [position, left];
    board.draw();
    return shots;
  }

  async save() {
    const { find, data } = this.board;
    find(".slides-save").disabled = true;
    const [shots, format] = [await this.shots(), find(".slides [name=format]:checked").value];
    // All have one size, so the board stays in place from slide to slide.
    const most = (measure) => Math.ceil(Math.max(...shots.map(measure)));
    const width = most((one) => one.width);
    const top = 36 + LINE * most((one) => wrapped(one.caption, width).length);
    const size = { width, top, height: top + most((one) => (one.height * width) / one.width) + PAD };
    const [files, captions] = [[], []];
    try {
      for (const [i, one] of shots.entries()) {
        find(".slides-note").textContent = `Drawing ${i + 1} of ${shots.length}…`;
        const name = `${String(i + 1).padStart(3, "0")}.${format}`;
        const svg = frame(one, `${i + 1} / ${shots.length} · ${data.name} · ${one.where}`, size);
        files.push([name, format === "png" ? await png(svg) : encoded(svg)]);
        captions.push(`${name}  ${one.where}. ${one.caption}\n`);
      }
      download(zip([...files, ["captions.txt", encoded(captions.join(""))]]), `${data.name}-slides.zip`);
      find(".slides").close();
    } catch (error) {
      find(".slides-note").textContent = `The pictures could not be made: ${error.message}`;
    }
    find(".slides-save").disabled = false;
  }
}
