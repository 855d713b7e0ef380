// The stepper's controls: buttons, keys, playback and the scrubber.

import { below, clamp, esc, whole } from "./payload.js";
import { algorithm, details, headline } from "./records.js";
import { Slides } from "./slides.js";
import { afterSettings } from "./stages.js";

const SHARE = 1000; // scrubber units for each step, however many decisions it has
const UNITS = { passes: "arc", merges: "merge", iterations: "round" };
const KEYS = {
  ArrowRight: "move 1",
  ArrowLeft: "move -1",
  "Shift ArrowRight": "event 1",
  "Shift ArrowLeft": "event -1",
  PageDown: "step 1",
  PageUp: "step -1",
  "]": "step 1",
  "[": "step -1",
  End: "end 1",
  Home: "end -1",
  " ": "play",
  m: "mark",
  M: "mark",
};

addEventListener(
  "pointerdown",
  () => {
    window.cnvizTabbed = false;
  },
  true,
);
addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Tab") window.cnvizTabbed = true;
  },
  true,
);

const SCROLLING = [" ", "PageDown", "PageUp", "Home", "End"];
const MENU = "select, [role=combobox]:not([aria-expanded=true])";

// A text box always keeps its keys. Another control does if the keyboard led to it, and not if it was merely clicked.
function keepsKey(target, key) {
  if (!target.closest) return false;
  if (target.closest(MENU)) return Boolean(window.cnvizTabbed);
  if (target.closest("input:not([type=radio], .scrubber), textarea, [role=grid], [role=menu], canvas, dialog"))
    return true;
  const controls = `input:not(.scrubber), [role=tab]${key === " " ? ", button, a, summary" : ""}`;
  return Boolean(target.closest(controls) && window.cnvizTabbed);
}

function onScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= window.innerHeight;
}

export class Player {
  constructor(board) {
    this.board = board;
    this.position = 0;
    this.queued = [];
    this.slides = new Slides(board);
    const { find } = board;
    find(".player").onclick = (event) => this.act(event.target.closest("[data-act]")?.dataset.act);
    board.root.addEventListener("click", (event) => {
      const link = event.target.closest("[data-seek]");
      if (link) this.seek(+link.dataset.seek);
    });
    find(".scrubber").oninput = (event) => this.seek(this.positionOf(+event.target.value));
    find(".floor").onchange = (event) => this.setFloor(+event.target.value, true);
    find(".speed").onchange = find(".by").onchange = () => {
      this.showPace();
      if (this.timer) this.play(true);
    };
    this.onKey = (event) => {
      const target = event.composedPath()[0];
      const action = KEYS[(event.shiftKey && event.key.startsWith("Arrow") ? "Shift " : "") + event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey || !board.root.isConnected) return;
      if (board.data.setting === "lesson" && ["play", "mark"].includes(action)) return;
      if (keepsKey(target, event.key) || (SCROLLING.includes(event.key) && !onScreen(find(".frame")))) return;
      event.preventDefault();
      event.stopPropagation();
      if (!board.root.contains(target)) target.blur?.();
      this.act(action);
    };
  }

  load() {
    const { data, find } = this.board;
    this.first = data.stageStops[0];
    this.stages = this.first < 0 ? [{ name: "Posteriors", end: -1 }, ...data.stages] : data.stages;
    const marks = this.stages.map(({ name, end }) => {
      const [position, title] =
        end < 0
          ? [this.first, "See how each word gets its probability, or posterior"]
          : [end, "Go to the end of this stage"];
      return `<span data-seek="${position}" title="${title}">${esc(name)}</span>`;
    });
    find(".scrubber").max = SHARE * this.stages.length;
    this.board.root.dataset.record = data.record;
    find(".by option").textContent = UNITS[data.record];
    if (this.jump === data.jump) return this.setFloor(this.floor);
    find(".stages").innerHTML = marks.join("");
    const { step, floor } = this.board.view.at?.about === data.jump ? this.board.view.at : data; // as it was, after a remount
    clearInterval(this.timer);
    Object.assign(this, { timer: null, jump: data.jump, position: step, queued: [] });
    this.play(false);
    this.setFloor(floor);
  }

  setFloor(floor, tell) {
    const { data, find } = this.board;
    this.floor = floor;
    find(".floor").value = floor;
    const place = find(".floor").selectedIndex;
    const above = (levels) => data.stopAt.filter((_, i) => levels[i] > place);
    this.stops = { arc: above(data.moveLevel), event: above(data.eventLevel), step: data.stageStops };
    this.events = data.events[place];
    this.showPace();
    if (tell) this.tell();
  }

  // The closed menu names each of its settings that is not the first on offer, or the normal speed.
  showPace() {
    const { find, data } = this.board;
    const [by, speed, floor] = [".by", ".speed", ".floor"].map((name) => find(name).selectedOptions[0]);
    const skips = floor.index > 0 && data.record !== "iterations";
    const changed = [!speed.defaultSelected && speed.text, skips && `skipping ${floor.text}`].filter(Boolean);
    find(".pace summary").textContent = changed.length ? `Pace: ${changed.join(", ")}` : "Pace";
    for (const name of [find(".next span"), find(".prompt b")]) name?.replaceChildren(`Next ${by.text}`);
  }

  act(action) {
    if (!action) return;
    if (action === "mark") return this.slides.mark();
    this.board.root.scrollIntoView({ block: "nearest" });
    if (action === "play") return this.play(!this.timer);
    if (!this.board.portions.reached) return this.queued.push(action); // its stops are on their way
    const [unit, direction] = action.split(" ");
    this.seek(unit === "end" ? this.stops.step.at(direction > 0 ? -1 : 0) : this.next(unit, +direction));
  }

  resume() {
    for (const action of this.queued.splice(0)) this.act(action);
  }

  next(unit, direction) {
    const list = this.stops[unit === "move" ? this.board.find(".by").value : unit];
    return list[direction > 0 ? below(list, this.position + 1) : below(list, this.position) - 1] ?? this.position;
  }

  seek(position) {
    this.queued = [];
    this.play(false);
    this.go(position);
  }

  go(position) {
    this.position = position;
    this.board.draw(true);
    if (this.timer && this.telling) return; // Play never rests, so it must not put the address off
    this.tellSoon();
  }

  // A message that crossed with a portion would have it sent again.
  tellSoon() {
    const { portions, root } = this.board;
    clearTimeout(this.telling);
    this.telling = setTimeout(() => (portions.asked && root.isConnected ? this.tellSoon() : this.tell()), 350);
  }

  tell() {
    clearTimeout(this.telling);
    this.telling = null;
    this.board.view.at = { step: this.position, floor: this.floor, about: this.jump };
    if (this.board.root.isConnected) this.board.host.setStateValue("at", this.board.view.at);
  }

  play(on) {
    const { find } = this.board;
    const was = this.timer;
    clearInterval(this.timer);
    this.timer = null;
    if (on) {
      const last = this.stops.step.at(-1);
      const advance = () => {
        if (!this.board.portions.reached && this.board.root.isConnected) return;
        this.go(this.position === last ? 0 : this.next("move", 1));
        if (this.position === last || !this.board.root.isConnected) this.play(false);
      };
      this.timer = setInterval(advance, 1000 / find(".speed").value);
      if (!was) advance();
    } else if (was) this.go(this.position);
    find(".play span").textContent = this.timer ? "Pause" : "Play";
    find(".play").classList.toggle("playing", Boolean(this.timer));
  }

  bounds(stage) {
    return [stage ? Math.max(this.stages[stage - 1].end, 0) : this.first, this.stages[stage].end];
  }

  positionOf(value) {
    const stage = clamp(Math.ceil(value / SHARE) - 1, 0, this.stages.length - 1);
    const [from, to] = this.bounds(stage);
    return Math.round(from + (to - from) * (value / SHARE - stage));
  }

  showPlace() {
    const { data, find } = this.board;
    const now = this.stages.findIndex(({ end }) => this.position <= end);
    const [from, to] = this.bounds(now);
    const uncounted = this.position < 0 || this.position > (data.decisions ?? data.merges ?? -1) || to === from;
    const where = this.stages[now].name + (uncounted ? "" : ` · ${whole(this.position - from)} of ${whole(to - from)}`);
    find(".scrubber").value = SHARE * (now + (to > from ? (this.position - from) / (to - from) : 0));
    find(".scrubber").style.setProperty("--done", `${(100 * find(".scrubber").value) / find(".scrubber").max}%`);
    find(".scrubber").setAttribute("aria-valuetext", where);
    find(".where").textContent = where;
    for (const [stage, mark] of [...find(".stages").children].entries()) mark.classList.toggle("now", stage === now);
  }

  show(state) {
    const { data, find } = this.board;
    this.showPlace();
    find(".headline").innerHTML = headline(data, state);
    this.showPace();
    const choosing = find(".details :focus");
    find(".details").innerHTML = details(data, state) + afterSettings(data, state);
    if (choosing) find(".details [aria-pressed=true]")?.focus();
    find(".algorithm").innerHTML = algorithm(data, state);
    find(".algorithm").scrollTop = find(".algorithm .now").offsetTop - 53;
    this.slides.show();
    this.board.root.dataset.position = this.position;
  }
}
