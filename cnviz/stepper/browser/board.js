// The component: one board for each mount, with its pan and zoom kept for each utterance.

import { leastWidth, MARGIN, makeAxis } from "./axis.js";
import { drawLayers, heights, palette, standalone } from "./draw.js";
import { follow } from "../../figures/browser/follow.js";
import { clamp, download, esc, plural, unpack, whole } from "./payload.js";
import { Player } from "./player.js";
import { Portions } from "./portions.js";
import { stateAt } from "./records.js";
import { arcOf, conflictPath, extent, refusedBy } from "./replay.js";

window.cnvizViews ??= new Map();
const views = window.cnvizViews;

const [HEADER, ABOVE] = [64, 200]; // pixels: the app's bar, and the most that shares a screen with the stepper
const [LEAST_SCALE, USUAL_TYPE] = [0.72, 15];
const WEIGHTS =
  "A node is a point where arcs meet. Over it, in blue, is its forward weight, and under it, in green, its backward weight. Under an arc is its own weight.";
const EDGE = 24; // pixels at each side of the view, which lie in shadow
const MOST_ZOOM = 24;
const FIT = 0; // the zoom that shows the whole axis, however wide the window is

// How to read the drawing, for someone who has never seen one. A presenter's is brief, to leave the drawing room.
function legend(data, brief) {
  const { hidden } = data;
  const left = data.joined
    ? `${plural(hidden, "faint arc")} with no word`
    : `${whole(hidden)} unlikely arcs of ${whole(data.arcs)}`;
  return [
    !brief &&
      `Each line is an <b>arc</b>: a word that may have been said${data.measuresDoubt ? ", with its probability" : ""}.`,
    !data.measuresDoubt && "The recogniser gave no measure of doubt.",
    "The blue row is the recogniser's <b>first guess</b>.",
    data.mode !== "lattice" && "Each box is a <b>class</b> of rival words; <b>ε</b> means no word.",
    hidden && `Not drawn: ${left}.`,
    !brief && esc(data.hint),
  ]
    .filter(Boolean)
    .join(" ");
}

class Board {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.player = new Player(this);
    this.portions = new Portions(this);
    const [port, svg] = [this.find(".port"), this.find(".port svg")];
    port.onscroll = () => {
      if (Math.abs(port.scrollLeft / this.scale - this.view.left) < 1) return;
      this.view.left = port.scrollLeft / this.scale;
      this.paint();
    };
    port.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoom(Math.exp(-event.deltaY / 300), (event.clientX - port.getBoundingClientRect().left) / this.scale);
      },
      { passive: false },
    );
    port.onpointerdown = (event) => {
      this.drag = event.target === port ? null : { x: event.clientX, left: port.scrollLeft };
    };
    port.onpointermove = (event) => {
      if (!this.drag || !event.buttons || event.pointerType !== "mouse") return;
      this.drag.moved ||= Math.abs(event.clientX - this.drag.x) > 4;
      if (this.drag.moved) port.scrollLeft = this.drag.left - (event.clientX - this.drag.x);
    };
    svg.onclick = (event) => this.drag?.moved || this.pick(event.target);
    svg.onpointerover = (event) => this.light(event.target.closest("[data-entry]")?.dataset.entry);
    svg.onpointerleave = () => this.light();
    this.find(".in").onclick = () => this.zoom(1.5);
    this.find(".out").onclick = () => this.zoom(1 / 1.5);
    this.find(".fit").onclick = () => this.setZoom(FIT);
    this.find(".usual").onclick = () => this.setZoom(1);
    this.find(".save").onclick = () => this.save();
    this.find(".page").onclick = () => this.askForPage();
    this.find(".keep > div").onclick = ({ target }) =>
      target.closest(".save, .slides-open, .page") && this.closeMenus();
    this.onPoint = (event) => this.closeMenus(event.composedPath());
    this.onKey = (event) => {
      if (event.key === "Escape") this.closeMenus();
      else if (this.data.mode === "build") this.player.onKey(event);
    };
    this.resizes = new ResizeObserver(() => port.clientWidth && port.clientWidth !== this.width && this.refit());
    this.refit = () => this.draw(this.data.mode === "build");
  }

  closeMenus(except = []) {
    for (const menu of this.root.querySelectorAll(".menu")) menu.open &&= except.includes(menu);
  }

  load(host) {
    this.host = host;
    this.data = unpack(host.data);
    const { data } = this;
    const moved = this.selected !== (data.selected ?? data.deciding) || this.player.jump !== data.jump;
    this.about = data.jump ?? data.visit; // every message names what it is about, as it may arrive late
    this.portions.load();
    this.selected = data.selected ?? data.deciding;
    data.pruneRatio ??= Infinity;
    data.heights = heights(data);
    if (!views.has(data.view)) views.set(data.view, { zoom: 1, left: 0 });
    this.view = views.get(data.view);
    if (this.view.visit !== data.visit)
      Object.assign(this.view, { visit: data.visit, zoom: clamp(data.zoom ?? 1, FIT, MOST_ZOOM) });
    this.root.dataset.mode = data.mode;
    this.root.dataset.setting = data.setting ?? "";
    if (data.mode === "build") this.player.load();
    this.unfollow();
    this.following = Object.entries(data.sliders ?? {}).map(([name, slider]) =>
      follow(slider, (value) => {
        const changed = data[name] !== value;
        data[name] = value;
        if (changed && this.scene?.data === data) this.paint();
      }),
    );
    this.draw(moved);
    this.player.resume();
  }

  unfollow() {
    for (const stop of this.following ?? []) stop();
  }

  // Until the portion with its position arrives, the last drawing stays.
  draw(revealing) {
    this.revealing ||= revealing;
    if (!this.portions.reached) {
      this.player.showPlace();
      return this.portions.check();
    }
    const state = this.data.mode === "lattice" ? null : stateAt(this.data, this.player.position);
    const data = state?.data ?? this.data;
    const port = this.find(".port");
    const type = parseFloat(getComputedStyle(this.root).fontSize) / USUAL_TYPE; // more in the presenter's view
    this.find(".caption").innerHTML = state?.done
      ? WEIGHTS
      : legend(this.data, type > 1.1 && this.data.setting === "page");
    this.showKeeping();
    this.width = port.clientWidth;
    // Everything is drawn larger on a large screen, and for a lattice small enough to leave the room.
    const screen = clamp(Math.min(this.width / Math.max(leastWidth(data), 1100), window.innerHeight / 720), 1, 1.35);
    const roomy = data.arcs > 12 ? 1 : data.mode === "lattice" ? 1.4 : 1.12;
    this.scale = Math.max(screen, type) * roomy;
    // An audience must be able to read the drawing, even if the reason then needs a scroll.
    const least = type > 1.1 ? screen * roomy : LEAST_SCALE;
    if (this.data.mode === "build") this.scale = clamp(this.headroom() / data.heights.total, least, this.scale);
    this.room = this.width / this.scale;
    // The margins do not shrink with the axis.
    this.fitting = Math.min((this.room - 2 * MARGIN) / (makeAxis(data, this.room, 1).total - 2 * MARGIN), 1);
    const axis = makeAxis(data, this.room, this.view.zoom || this.fitting);
    this.scene = { data, state, axis, colours: palette(this.root), hover: null };
    if (this.revealing) this.reveal();
    this.revealing = false;
    this.find(".track").style.width = `${Math.floor(axis.total * this.scale)}px`;
    port.scrollLeft = this.view.left * this.scale;
    this.view.left = port.scrollLeft / this.scale;
    this.paint();
    if (this.data.mode === "build") this.player.show(state);
  }

  // The height that the drawing may take if the controls, the decision and its reason are to share the screen.
  headroom() {
    let top = this.root.getBoundingClientRect().top;
    for (let at = this.root; at; at = at.parentNode ?? at.host) top += at.scrollTop ?? 0;
    const around = this.root.offsetHeight - this.find(".port").offsetHeight - this.find(".lesson").offsetHeight;
    const reason = parseFloat(getComputedStyle(this.find(".details")).minHeight);
    return window.innerHeight - Math.round(top > ABOVE ? HEADER : top) - around - reason - 16; // with a scrollbar
  }

  // Pan to what is spoken of, if it is out of sight. Where not all of it fits, the first span does.
  reveal() {
    const { data, state, axis } = this.scene;
    const ofArc = (arc) => [axis.x(arcOf(data, arc).start), axis.x(arcOf(data, arc).end)];
    const ofClass = (k) => extent(state.owner, k).map((cell) => axis.at[cell]);
    let spans = [];
    if (state?.focus) spans = [[axis.x(state.focus.start), axis.x(state.focus.end)]];
    else if (state?.decision >= 0) {
      const classes = [data.entryCell[data.entry[state.decision]], refusedBy(data, state)].filter((k) => k >= 0);
      spans = [
        ofArc(data.arc[state.decision]),
        ...classes.map(ofClass),
        ...conflictPath(data, state.decision).map(ofArc),
      ];
    } else if (this.selected && data.number.includes(this.selected))
      spans = [ofClass(data.number.indexOf(this.selected))];
    if (!spans.length) return;
    const [from, to] = spans.reduce((all, [start, end]) => {
      const wider = [Math.min(all[0], start), Math.max(all[1], end)];
      return wider[1] - wider[0] <= this.room ? wider : all;
    });
    if (from >= this.view.left + EDGE && to <= this.view.left + this.room - EDGE) return;
    this.view.left = Math.max(0, from - Math.max(0, this.room - (to - from)) / 3);
  }

  paint() {
    const svg = this.find(".port svg");
    const [left, height] = [this.view.left, this.data.heights.total];
    Object.assign(this.scene, { left, right: left + this.room });
    svg.setAttribute("viewBox", `${left} 0 ${this.room} ${height}`);
    Object.assign(svg.style, { width: `${this.width}px`, height: `${height * this.scale}px` });
    const layers = drawLayers(this.scene);
    while (svg.children.length > layers.length) svg.lastChild.remove();
    layers.forEach((text, i) => {
      const group = svg.children[i] ?? svg.appendChild(document.createElementNS(svg.namespaceURI, "g"));
      if (group.text !== text) group.innerHTML = group.text = text;
    });
    this.find(".frame").classList.toggle("more-left", left > 2);
    this.find(".frame").classList.toggle("more-right", left + this.room < this.scene.axis.total - 2);
    this.portions.check();
  }

  zoom(factor, x = this.room / 2) {
    const was = this.view.zoom || this.fitting;
    const zoom = +clamp(was * factor, Math.min(was, Math.max(this.fitting, 1 / 12)), MOST_ZOOM).toPrecision(3);
    this.view.left = ((this.view.left + x) * zoom) / was - x;
    this.setZoom(Math.abs(zoom - 1) < 0.02 ? 1 : zoom);
  }

  setZoom(zoom) {
    this.view.zoom = zoom;
    this.draw();
    clearTimeout(this.telling);
    this.telling = setTimeout(() => this.root.isConnected && this.send({ zoom }), 350);
  }

  // The closed menu shows a zoom that is not the usual one, and how many moments are marked.
  showKeeping() {
    const { zoom } = this.view;
    const marks = this.data.mode === "build" && this.player.slides.marks.size;
    const size = zoom === 1 ? "" : zoom === FIT ? " (fit)" : ` (${whole(100 * zoom)}%)`;
    this.find(".keep summary").textContent = `Zoom${size} and save${marks ? ` (★ ${marks})` : ""}`;
  }

  send(picked) {
    this.host.setTriggerValue("picked", { ...picked, about: this.about });
  }

  askForPage() {
    const { player, view } = this;
    player.play(false);
    player.tell();
    this.send({ page: { step: player.position, floor: player.floor, zoom: view.zoom } });
  }

  light(entry) {
    const { scene } = this;
    const { data } = scene;
    if (scene.hover?.entry === (entry && +entry)) return;
    scene.hover = entry && { entry: +entry, word: data.entryWord[entry], cell: data.entryCell[entry] };
    this.paint();
  }

  pick(target) {
    const { data } = this.scene;
    const [arc, entry, cell] = ["arc", "entry", "cell"].map((name) => target.closest(`[data-${name}]`)?.dataset[name]);
    if (this.data.mode === "build") {
      const position = arc
        ? data.drawnPlacedAt[arc] + 1
        : entry
          ? data.entryFirst[entry] + 1
          : cell
            ? data.openedAt[cell]
            : 0;
      if (position) this.player.seek(position);
    } else if (arc) this.send({ arc: data.drawnArc[arc] });
    else if (cell) this.send({ class: data.number[cell] });
  }

  save() {
    download(new Blob([standalone(this.scene)], { type: "image/svg+xml" }), `${this.data.name}-${this.data.mode}.svg`);
  }
}

export default function (host) {
  const root = host.parentElement.querySelector(".board");
  root.board ??= new Board(root);
  const { board } = root;
  board.load(host);
  board.resizes.observe(board.find(".port"));
  document.addEventListener("pointerdown", board.onPoint);
  document.addEventListener("keydown", board.onKey, true);
  addEventListener("resize", board.refit);
  return () => {
    board.unfollow();
    document.removeEventListener("pointerdown", board.onPoint);
    board.resizes.disconnect();
    removeEventListener("resize", board.refit);
    document.removeEventListener("keydown", board.onKey, true);
  };
}
