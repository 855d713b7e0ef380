// The board as SVG text. Colours are attributes, not CSS, so that a downloaded board looks the same anywhere.
// A scene is { data, state, axis, colours, left, right, hover }.

import { MARGIN } from "./axis.js";
import { below, clamp, esc, exact, short, times, whole } from "./payload.js";
import { arcOf, conflictPath, entriesOf, extent, PIVOT, refusedBy, standing, stepNeedingConcepts } from "./replay.js";

export const [ROW, ROWS, FOCUS] = [19, 5, 32];
export const [NON_WORD, EMPTY] = [0, 1];

export function palette(element) {
  const style = getComputedStyle(element);
  const ground = style.getPropertyValue("--st-background-color").trim() || "#ffffff";
  const ink = style.getPropertyValue("--st-text-color").trim() || "#1d2433";
  ruler.fillStyle = ink; // which spells any colour as #rrggbb
  const dark = parseInt(ruler.fillStyle.slice(3, 5), 16) > 128;
  return {
    ink,
    ground,
    soft: dark ? "#a9b1c0" : "#5b6475",
    grey: "#8a94a3",
    blue: "#3b7ddd",
    amber: "#e08a00",
    red: "#dd4b45",
    green: "#24985a",
  };
}

export function heights(data) {
  const { lanes } = data;
  const lane = lanes <= 4 && data.joined ? 27 : 21;
  const axis = lanes * lane + 10;
  const focus = axis + 18;
  const classes = focus + (data.mode === "build" ? FOCUS + 15 : 26);
  const rows = data.joined && data.record !== "merges" ? rowsNeeded(data) : ROWS;
  return { lane, axis, focus, classes, rows, total: data.mode === "lattice" ? focus + 2 : classes + rows * ROW + 22 };
}

// For the fullest class of any of the networks, and its ε. Rows that would stay blank are room for larger type.
function rowsNeeded(data) {
  const cells = Object.keys(data).flatMap((name) => (name.endsWith("entryCell") ? [data[name]] : []));
  const sizes = cells.flatMap((all) => Array.from(all, (cell) => all.filter((other) => other === cell).length));
  return clamp(Math.max(...sizes) + 1, 3, ROWS);
}

export function tag(name, attributes, inner = "") {
  let text = `<${name}`;
  for (const key in attributes) {
    const value = attributes[key];
    if (value !== undefined) text += ` ${key}="${typeof value === "number" ? +value.toFixed(2) : value}"`;
  }
  return `${text}>${inner}</${name}>`;
}

// Without a graphics card, a group's own opacity is several times slower to paint than that of its fill and stroke.
const faded = (opacity) => (opacity < 1 ? { "fill-opacity": opacity, "stroke-opacity": opacity } : {});

const ruler = document.createElement("canvas").getContext("2d");
const measured = new Map();
export const FILE_FONT = "Calibri, Carlito, Arial, sans-serif";
const PAGE_FONT = '"Source Sans", sans-serif';
let font = PAGE_FONT;

// A picture lacks the page's own font, so what is drawn for one is measured in a font that it has.
export function forFile(draw) {
  measured.clear();
  font = FILE_FONT;
  try {
    return draw();
  } finally {
    measured.clear();
    font = PAGE_FONT;
  }
}

export function textWidth(text, size) {
  if (!measured.has(text)) {
    ruler.font = `600 100px ${font}`;
    measured.set(text, ruler.measureText(text).width / 100);
  }
  return measured.get(text) * size;
}

function fitted(text, room, size) {
  const needed = textWidth(text, size);
  if (needed <= room) return text;
  const letters = Math.floor(([...text].length * room) / needed) - 1;
  return letters >= 2 ? `${[...text].slice(0, letters).join("")}…` : "";
}

// A word with its posterior if both fit, else the word, else what fits of it.
export function caption(data, word, posterior, room, size) {
  const both = data.measuresDoubt && posterior >= 0 && textWidth(word, size) + (posterior < 0.005 ? 27 : 21) <= room;
  return both
    ? `${esc(word)} ${tag("tspan", { "font-size": 11, "font-weight": 400 }, short(posterior))}`
    : esc(fitted(word, room, size));
}

// A word's probability in running text. Where the recogniser gave no measure of doubt, it has none.
export const chance = (data, p, before = " ") => (data.measuresDoubt ? before + exact(p) : "");

export const span = (data, start, end) => `${start.toFixed(2)}–${end.toFixed(2)}${data.timed ? " s" : ""}`;

export const laneY = (data, lane) => (lane + 1) * data.heights.lane - 3;

// A node lies in the lane of the first arc drawn that touches it.
export function nodeLanes(data) {
  if (!data.nodeLane) {
    data.nodeLane = new Map();
    data.drawnLane.forEach((lane, i) => {
      for (const node of [data.drawnSource[i], data.drawnTarget[i]])
        if (!data.nodeLane.has(node)) data.nodeLane.set(node, lane);
    });
  }
  return data.nodeLane;
}

function drawLattice({ data, state, axis, colours, left, right, hover }) {
  const y = (lane) => laneY(data, lane);
  const nodeLane = nodeLanes(data);
  const complete = data.joined;
  const [from, to] = [data.edges[axis.cellAt(left)], data.edges[axis.cellAt(right) + 1]];
  const current = state?.decision >= 0 ? data.arc[state.decision] : -1;
  const proof = current >= 0 ? conflictPath(data, state.decision) : [];
  let links = "";
  const arcs = [];
  for (let i = 0; i < data.drawnArc.length; i++) {
    if (data.drawnEnd[i] < from || data.drawnStart[i] > to) continue;
    const [x0, x1, at] = [axis.x(data.drawnStart[i]), axis.x(data.drawnEnd[i]), y(data.drawnLane[i])];
    const [y0, y1] = [y(nodeLane.get(data.drawnSource[i])), y(nodeLane.get(data.drawnTarget[i]))];
    const [word, p, best] = [data.drawnWord[i], data.drawnPosterior[i], i < data.bestArcs];
    const kind = data.kind[word];
    const lit = hover
      ? hover.word === word && hover.cell === data.drawnCell[i]
      : (state?.lights?.(i) ?? data.drawnArc[i] === current);
    const waiting =
      data.mode === "build" &&
      kind !== NON_WORD &&
      !(data.drawnPlacedAt[i] >= 0 && data.drawnPlacedAt[i] < state.position);
    const stroke = lit
      ? colours.amber
      : proof.includes(data.drawnArc[i])
        ? colours.red
        : best
          ? colours.blue
          : data.colours[word] || colours.grey;
    const bend = best ? 0 : Math.min(complete ? 22 : 6, (x1 - x0) / 6);
    const ends = `M${x0} ${y0}C${x0 + bend} ${y0} ${x0} ${at} ${x0 + bend} ${at}M${x1 - bend} ${at}C${x1} ${at} ${x1 - bend} ${y1} ${x1} ${y1}`;
    if (!best)
      links += tag("path", {
        d: ends,
        stroke,
        "stroke-opacity": lit ? 1 : complete ? 0.8 : 0.2,
        "stroke-width": complete ? 1.5 : 1,
      });
    const dashes = kind === NON_WORD ? "2 4" : undefined;
    const known = state?.knows?.(i) ?? true;
    const label = kind === NON_WORD ? "" : caption(data, data.words[word], known ? p : -1, x1 - x0 - 2 * bend, 13);
    const ink = { fill: kind === EMPTY && !lit ? colours.soft : colours.ink, "font-weight": best || lit ? 600 : 400 };
    const dot = (x, cy) => tag("circle", { cx: x, cy, r: best ? 3 : 2, fill: best ? colours.ground : stroke, stroke });
    const inner =
      tag(
        "title",
        {},
        esc(
          `${data.words[word]}${chance(data, p, ": probability ")}, ${span(data, data.drawnStart[i], data.drawnEnd[i])}, arc ${data.drawnPosition[i]}`,
        ),
      ) +
      tag("rect", {
        x: x0,
        y: at - 17,
        width: x1 - x0,
        height: 21,
        rx: 4,
        fill: colours.amber,
        "fill-opacity": lit ? 0.16 : 0,
      }) +
      tag("path", {
        d: `M${x0 + bend} ${at}H${x1 - bend}`,
        stroke,
        "stroke-width": kind === NON_WORD || !known ? 1.5 : 1 + 3 * Math.sqrt(p),
        "stroke-dasharray": dashes,
      }) +
      (best || complete ? dot(x0, y0) + dot(x1, y1) : "") +
      tag("text", { x: (x0 + x1) / 2, y: at - 5, "text-anchor": "middle", ...ink }, label);
    const opacity = lit ? 1 : hover ? 0.3 : waiting ? 0.68 : 1;
    arcs.push(
      tag(
        "g",
        { class: lit ? "arc lit" : "arc", "data-arc": kind === NON_WORD ? undefined : i, ...faded(opacity) },
        inner,
      ),
    );
  }
  return [tag("g", { fill: "none" }, links), ...arcs, drawHovered(data, axis, colours, hover)];
}

// Where the hovered word's likeliest arc lies, even if that arc is not among those drawn.
function drawHovered(data, axis, colours, hover) {
  if (!hover) return "";
  const x = axis.x(data.entryStart[hover.entry]);
  return tag("rect", {
    class: "lit",
    x,
    y: data.heights.axis - 3,
    width: Math.max(axis.x(data.entryEnd[hover.entry]) - x, 2),
    height: 6,
    rx: 3,
    fill: colours.amber,
  });
}

function drawAxis({ data, axis, colours, left, right }) {
  const top = data.heights.axis;
  let text = tag("path", {
    d: `M${Math.max(left, axis.at[0])} ${top}H${Math.min(right, axis.total - MARGIN)}`,
    stroke: colours.grey,
    opacity: 0.6,
  });
  let [free, last] = [left, ""];
  for (let k = axis.cellAt(left); k <= axis.cellAt(right) + 1; k++) {
    const x = axis.at[k];
    const time = data.edges[k].toFixed(2);
    const anchor = k === 0 ? "start" : x > axis.total - 40 ? "end" : "middle";
    const width = textWidth(time, 11);
    const isCut = anchor === "middle" && (x - width / 2 < left || x + width / 2 > right); // it would read as another time
    if (x < free || time === last || isCut) continue;
    last = time;
    text += tag("path", { d: `M${x} ${top}v4`, stroke: colours.grey });
    text += tag(
      "text",
      { x, y: top + 15, "font-size": 11, fill: colours.soft, "text-anchor": anchor },
      last + (k === 0 && data.timed ? " s" : ""),
    );
    free = x + Math.max(k === 0 ? 62 : 48, 1.5 * width + 6);
  }
  return text;
}

// The first and the last cell of the portion that is here.
const cellsHeld = ({ edges, portion }) => [
  Math.max(below(edges, portion.start) - 1, 0),
  Math.min(below(edges, portion.end + 1e-9), edges.length - 1) - 1,
];

export function drawNetwork(scene) {
  const { data, state, axis, left, right } = scene;
  const classes = [];
  const [first, last] = cellsHeld(data);
  for (let cell = Math.max(axis.cellAt(left), first); cell <= Math.min(axis.cellAt(right), last); ) {
    const k = state.owner[cell];
    const [from, to] = k < 0 ? [cell, cell + 1] : extent(state.owner, k);
    if (k >= 0) classes.push(drawClass(scene, k, axis.at[from], axis.at[to] - axis.at[from]));
    cell = to;
  }
  return classes;
}

function drawClass(scene, k, x, room) {
  const { data, state, colours } = scene;
  const entries = entriesOf(data, state, k);
  const [top, height, gap] = [data.heights.classes, data.heights.rows * ROW + 4, room > 12 ? 1.5 : 0.5];
  const box = { x: x + gap, y: top, width: room - 2 * gap, height, rx: Math.min(5, room / 4) };
  const small = { x: x + room / 2, "font-size": 11, "text-anchor": "middle", fill: colours.soft };
  if (!entries.length) {
    if (state.epsilon) return "";
    const outline = tag("rect", {
      ...box,
      fill: "none",
      stroke: colours.grey,
      "stroke-dasharray": "3 4",
      opacity: 0.6,
    });
    return outline + tag("text", { ...small, y: top + 15 }, fitted("pause", room - 6, 11));
  }
  const { wins, struck, pruned, epsilon } = standing(data, state, k);
  const current = state.decision >= 0 ? data.entry[state.decision] : (state.through?.get(k) ?? -1);
  const chosen = data.mode === "build" ? data.entryCell[current] === k : data.number[k] === data.selected;
  const list = entries
    .slice(0, 6)
    .map((entry) => `${data.words[data.entryWord[entry]]}${chance(data, state.mass[entry])}`);
  const verdict =
    state.epsilon && data.measuresDoubt
      ? `, ε ${exact(epsilon)}${pruned ? `. Pruned: ε is ${times(data.ratio[k])} its best word` : ""}`
      : "";
  let inner = tag("title", {}, esc(`Class ${data.number[k]}: ${list.join(", ")}${verdict}`));
  const deciding = data.number[k] === data.deciding;
  const marked = chosen ? colours.amber : deciding && colours.blue;
  const edge = { stroke: marked || colours.grey, "stroke-width": marked ? 2 : 1, "stroke-opacity": marked ? 1 : 0.5 };
  if (deciding) {
    const label = { ...small, class: "deciding", y: top - 5, "font-size": 12, "font-weight": 700, fill: colours.blue };
    inner += tag("text", label, "Decides the meaning");
  }
  inner += tag("rect", {
    ...box,
    fill: colours.grey,
    "fill-opacity": 0.08,
    ...edge,
    "stroke-dasharray": pruned ? "3 3" : undefined,
  });

  let body = "";
  if (room >= 46) {
    const showsEpsilon = epsilon >= 0.005 || !wins;
    const shown = entries.slice(0, data.heights.rows - (showsEpsilon ? 1 : 0));
    if (entries.includes(current) && !shown.includes(current)) shown[shown.length - 1] = current;
    const rows = shown.map((entry) => ({ entry, mass: state.mass[entry] }));
    const likelier = wins ? Math.max(1, rows.filter((row) => row.mass >= epsilon).length) : 0;
    if (showsEpsilon) rows.splice(likelier, 0, { entry: -1, mass: epsilon });
    rows.forEach((row, i) => {
      const leads = i === 0 && (row.entry >= 0 || state.epsilon);
      const place = { x: box.x + 2, y: top + 2 + i * ROW, width: box.width - 4 };
      const lit = row.entry === current && (current >= 0 || Boolean(state.through));
      body += drawRow(scene, { ...row, leads, struck: leads && struck, lit }, place);
    });
    const foot = pruned
      ? "pruned"
      : entries.length > shown.length
        ? `+${whole(entries.length - shown.length)} more`
        : "";
    inner += tag("text", { ...small, y: top + height + 13 }, fitted(foot, room, 11));
    const concept = stepNeedingConcepts(data, state) && data.pivotConcepts[k];
    if (concept)
      inner += tag(
        "text",
        { ...small, x: x + 4, "text-anchor": "start", y: top - 4, fill: colours.ink, "font-weight": 600 },
        esc(fitted(concept, room, 11)),
      );
  } else body = drawNarrow(scene, entries[0], { wins, struck }, box);
  return tag(
    "g",
    { class: pruned ? "class pruned" : "class", "data-cell": k },
    inner + tag("g", faded(pruned ? 0.85 : 1), body),
  );
}

// A class with no room for rows: filled if a word wins it, hatched if ε does, with its best word written upwards.
function drawNarrow({ data, state, colours }, entry, { wins, struck }, box) {
  const word = data.entryWord[entry];
  const fill = wins ? data.colours[word] || colours.blue : "url(#epsilon)";
  const written = box.width >= 10;
  const filled = { ...box, height: wins || !written ? box.height : ROW, fill };
  let inner = tag("rect", { ...filled, "fill-opacity": !wins ? 1 : struck ? 0.08 : written ? 0.34 : 0.8 });
  if (written) {
    const [middle, below] = [box.x + box.width / 2, wins ? 5 : ROW + 3];
    const number = wins && data.measuresDoubt ? ` ${short(state.mass[entry])}` : "";
    if (!wins) inner += tag("text", { x: middle, y: box.y + 14, "text-anchor": "middle", fill: colours.ink }, "ε");
    const turned = {
      transform: `translate(${middle + 4} ${box.y + below}) rotate(-90)`,
      "text-anchor": "end",
      "font-size": 11.5,
      "font-weight": wins ? 600 : 400,
      "text-decoration": struck ? "line-through" : undefined,
      fill: wins ? colours.ink : colours.soft,
    };
    inner += tag("text", turned, esc(fitted(data.words[word], box.height - 28, 11.5)) + number);
  }
  return tag("g", { class: wins ? winnerClass(struck) : undefined, "data-entry": entry }, inner);
}

const winnerClass = (struck) => (struck ? "winner struck" : "winner");

export function drawRow({ data, state, colours }, { entry, mass, leads, struck, lit }, { x, y, width }) {
  const word = data.entryWord[entry];
  const empty = entry < 0 || data.kind[word] === EMPTY;
  const fill = entry < 0 ? "url(#epsilon)" : data.colours[word] || (empty ? colours.grey : colours.blue);
  const ink = { y: y + 14, fill: empty && !leads ? colours.soft : colours.ink };
  const name = entry >= 0 ? data.words[word] : state.epsilon || width < 76 ? "ε" : "ε so far";
  const beside = fitted(name, width - (mass < 0.005 ? 32 : 23), 13);
  const numbered = data.measuresDoubt && (beside === name || (beside && mass >= 0.005)); // a negligible number gives way to its word
  const inner =
    tag("rect", { x, y, width, height: ROW - 1, rx: 3, fill: colours.amber, "fill-opacity": lit ? 0.14 : 0 }) +
    tag("rect", {
      x,
      y,
      width: Math.max(width * Math.min(mass, 1), 1),
      height: ROW - 1,
      rx: 3,
      fill,
      "fill-opacity": entry < 0 ? 1 : struck ? 0.12 : 0.34,
    }) +
    tag(
      "text",
      { x: x + 3, ...ink, "font-weight": leads ? 600 : 400, "text-decoration": struck ? "line-through" : undefined },
      esc(numbered ? beside : fitted(name, width - 4, 13)),
    ) +
    (numbered ? tag("text", { x: x + width - 2, ...ink, "font-size": 11, "text-anchor": "end" }, short(mass)) : "");
  return tag("g", entry < 0 ? {} : { class: leads ? winnerClass(struck) : undefined, "data-entry": entry }, inner);
}

// The arc being decided, between the lattice and the network: its order window, and the path that proves a conflict.
function drawDecision({ data, state, axis, colours }) {
  const i = state.decision;
  if (!(i >= 0)) return "";
  const { focus, classes, total } = data.heights;
  const proof = conflictPath(data, i);
  const bar = (arc, colour, strong) => {
    const { start, end, word, posterior } = arcOf(data, arc);
    const [x, width] = [axis.x(start), Math.max(axis.x(end) - axis.x(start), 3)];
    const silent = data.kind[word] === NON_WORD;
    const shape = tag("rect", {
      x,
      y: focus + 4,
      width,
      height: 20,
      rx: 10,
      fill: colour,
      "fill-opacity": silent ? 0 : 0.22,
      stroke: colour,
      "stroke-width": strong ? 2 : 1,
      "stroke-dasharray": silent ? "2 3" : undefined,
    });
    const label = silent ? "" : caption(data, data.words[word], posterior, strong && !proof.length ? 400 : width, 13);
    const half = strong ? textWidth(data.words[word], 13) / 2 + 16 : 0; // so that it stays on the board
    return (
      shape +
      tag(
        "text",
        {
          x: clamp(x + width / 2, half, axis.total - half),
          y: focus + 18.5,
          "text-anchor": "middle",
          fill: colours.ink,
          "font-weight": 600,
        },
        label,
      )
    );
  };
  let text = "";
  if (data.action[i] !== PIVOT) {
    const from = axis.at[data.after[i] < 0 ? 0 : extent(state.owner, data.after[i])[1]];
    const to =
      axis.at[data.before[i] >= data.width.length ? data.width.length : extent(state.owner, data.before[i])[0]];
    text += tag("rect", {
      class: "window",
      x: from,
      y: focus,
      width: Math.max(to - from, 2),
      height: total - focus - 1,
      rx: 5,
      fill: colours.green,
      "fill-opacity": 0.13,
    });
  }
  if (refusedBy(data, state) >= 0) {
    const [from, to] = extent(state.owner, refusedBy(data, state)).map((cell) => axis.at[cell]);
    const outline = {
      x: from,
      y: classes - 2,
      width: Math.max(to - from, 3),
      height: data.heights.rows * ROW + 8,
      rx: 6,
    };
    const label = { x: (from + to) / 2, y: classes - 6, "text-anchor": "middle", "font-size": 12, "font-weight": 700 };
    text += tag("rect", { class: "refused", ...outline, fill: "none", stroke: colours.red, "stroke-width": 2 });
    text += tag("text", { ...label, fill: colours.red }, "tried");
  }
  for (const arc of proof) if (arc !== data.arc[i]) text += bar(arc, colours.red, false);
  if (data.entry[i] >= 0) {
    const { start, end } = arcOf(data, data.arc[i]);
    const [from, to] = extent(state.owner, data.entryCell[data.entry[i]]);
    const x0 = (axis.x(start) + axis.x(end)) / 2;
    const inset = Math.min((axis.at[to] - axis.at[from]) / 2, 12);
    const x1 = clamp(x0, axis.at[from] + inset, axis.at[to] - inset);
    const d = `M${x0} ${focus + 24}C${x0} ${focus + 34} ${x1} ${focus + 28} ${x1} ${classes - 8}v7m-4 -5l4 5l4 -5`;
    text += tag("path", { d, fill: "none", stroke: colours.amber, "stroke-width": 2 });
  }
  return text + bar(data.arc[i], colours.amber, true);
}

// From the back to the front. The board replaces only the layers that changed.
export function drawLayers(scene) {
  const { data, colours } = scene;
  const hatch = tag(
    "pattern",
    { id: "epsilon", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    tag("rect", { width: 2, height: 6, fill: colours.grey, opacity: 0.3 }),
  );
  const network =
    data.mode === "lattice" ? [] : (scene.state.layers?.(scene) ?? [drawDecision(scene), ...drawNetwork(scene)]);
  return [tag("defs", {}, hatch) + drawAxis(scene), ...drawLattice(scene), ...network];
}

// The whole board as a file; of a long recording, the part around the view.
export function standalone(scene) {
  const { axis, data } = scene;
  const [first, last] = cellsHeld(data);
  const [from, to] = [axis.at[first] - MARGIN, axis.at[last + 1] + MARGIN];
  const left = to - from > 20000 ? Math.max(from, scene.left - 5000) : from;
  const width = Math.min(to - left, 20000);
  const height = scene.data.heights.total;
  const ground = tag("rect", { x: left, width, height, fill: scene.colours.ground });
  const attributes = {
    xmlns: "http://www.w3.org/2000/svg",
    width,
    height,
    viewBox: `${left} 0 ${width} ${height}`,
    "font-size": 13,
  };
  return tag(
    "svg",
    { ...attributes, "font-family": FILE_FONT },
    ground + forFile(() => drawLayers({ ...scene, left, right: left + width, hover: null })).join(""),
  );
}
