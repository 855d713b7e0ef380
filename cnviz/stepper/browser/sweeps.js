// The stage before the pivot, drawn: weights on the lattice's nodes and arcs, or one path through it and the network.

import { drawNetwork, laneY, NON_WORD, nodeLanes, tag, textWidth } from "./draw.js";
import { clamp, weight } from "./payload.js";
import { arcOf, stateAt } from "./replay.js";
import { pill } from "./stages.js";

export function sumState(whole, position) {
  const done = whole.sums.slice(0, whole.sums.length + position + 1);
  const sum = done.at(-1);
  const arcs = sum.arcs ?? sum.terms?.map(({ arc }) => arc) ?? [sum.arc];
  const lit = new Set(sum.arcs ? arcs.map((arc) => drawnAs(whole, arc)) : arcs);
  const state = { position, sum, focus: sum.focus, lights: (i) => lit.has(whole.drawnArc[i]) };
  if (sum.kind === "paths") {
    const through = new Map(sum.entries.map((entry) => [whole.entryCell[entry], entry]));
    return { ...stateAt(whole, whole.decisions + 1), mass: whole.entryMass, ...state, through, layers: drawPath };
  }
  const products = new Set(done.map(({ arc }) => arc));
  const knows = (i) => products.has(whole.drawnArc[i]);
  whole.spread ??= spread(whole);
  return { ...state, data: whole.spread, stage: 0, done, knows, layers: drawWeights };
}

// An arc that is not drawn is shown by the likeliest drawn one that has its word at its time.
function drawnAs(data, arc) {
  data.drawn ??= new Set(data.drawnArc);
  if (data.drawn.has(arc)) return arc;
  const { start, end, word } = arcOf(data, arc);
  const middle = (start + end) / 2;
  return data.drawnArc.find(
    (_, i) => data.drawnWord[i] === word && data.drawnStart[i] <= middle && middle <= data.drawnEnd[i],
  );
}

// There is no network yet, so the lattice takes its room.
function spread(data) {
  const { total } = data.heights;
  const heights = { ...data.heights, lane: Math.min((total - 50) / data.lanes, 72), axis: total - 22 };
  return { ...data, mode: "weights", heights };
}

function drawPath(scene) {
  const { data, state, axis, colours, left, right } = scene;
  const pills = state.sum.arcs.map((arc) => {
    const { start, end, word } = arcOf(data, arc);
    const [x, to] = [axis.x(start), axis.x(end)];
    if (data.kind[word] === NON_WORD || to < left || x > right) return "";
    return pill(scene, { x, y: data.heights.focus + 10, width: to - x, colour: colours.amber, word: data.words[word] });
  });
  return [pills.join(""), ...drawNetwork(scene)];
}

// Labels are placed latest first, and one that would cover another is left out.
function drawWeights({ data, state, axis, colours, left, right }) {
  const taken = [];
  const label = (text, middle, y, size, draw) => {
    const width = textWidth(text, size) + 8;
    const x = clamp(middle - width / 2, 1, axis.total - width - 1);
    const covers = (other) => Math.abs(other.y - y) < 15 && x < other.x + other.width && other.x < x + width;
    if (x > right || x + width < left || taken.some(covers)) return "";
    taken.push({ x, y, width });
    return draw(
      { x, y: y - 12, width, height: 16, rx: 8 },
      { x: x + width / 2, y, "font-size": size, "text-anchor": "middle" },
    );
  };
  const { sum } = state;
  const inProduct = ({ kind, node }) => node === (kind === "forward" ? data.source : data.target)[sum.arc];
  const urgent = (stop) => stop === sum || inProduct(stop);
  const atNodes = state.done.filter((stop) => stop.terms).reverse();
  const nodes = atNodes
    .sort((a, b) => urgent(b) - urgent(a))
    .map((stop) => {
      const [forward, text] = [stop.kind === "forward", weight(stop.total)];
      const above = textWidth(text, 12) > 36 && data.heights.lane > 38 ? 22 : 8; // a long one clears the words
      const y = laneY(data, nodeLanes(data).get(stop.node)) + (forward ? -above : 17);
      const colour = forward ? colours.blue : colours.green;
      const edge = { stroke: urgent(stop) ? colours.amber : colour, "stroke-width": urgent(stop) ? 2.5 : 1 };
      return label(text, axis.x(data.time[stop.node]), y, 12, (box, ink) => {
        const shape =
          tag("rect", { ...box, fill: colours.ground }) +
          tag("rect", { ...box, ...edge, fill: colour, "fill-opacity": 0.2 });
        return tag(
          "g",
          { class: stop.kind },
          shape + tag("text", { ...ink, fill: colours.ink, "font-weight": 600 }, text),
        );
      });
    });
  const arcs = Array.from(data.drawnScore, (score, i) => {
    const [from, to] = [axis.x(data.drawnStart[i]), axis.x(data.drawnEnd[i])];
    if (to < left || from > right) return "";
    const text = `× ${weight(score)}`;
    if (textWidth(text, 12) > to - from) return "";
    const y = laneY(data, data.drawnLane[i]) + 14;
    return label(text, (from + to) / 2, y, 12, (_, ink) => tag("text", { ...ink, fill: colours.soft }, text));
  });
  return [arcs.join(""), nodes.join("")];
}
