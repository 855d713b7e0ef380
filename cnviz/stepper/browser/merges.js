// A clustering, merge by merge. It adds up the recorded merges and decides nothing.

import { chance, drawRow, ROW, ROWS, span, tag, textWidth } from "./draw.js";
import { algorithmLines, headline as passHeadline } from "./explain.js";
import { below, esc, exact, plural, whole } from "./payload.js";
import { facts, pill, rowState, sentence } from "./stages.js";

const [SAME_WORD, MOST_ROWS] = [1, 3];

// After some of the portion's merges: the cluster that each first cluster is in, and those that are left, by number.
function clustersAfter(data, made) {
  const home = Int32Array.from(data.clusterMass, (_, n) => n);
  for (let i = made - 1; i >= 0; i--) home[data.mergeAbsorbed[i]] = home[data.mergeKept[i]];
  const clusters = new Map();
  home.forEach((number, n) => {
    if (!clusters.has(number)) clusters.set(number, { number, mass: 0, weight: 0, start: 0, end: 0, words: [] });
    const [cluster, mass] = [clusters.get(number), data.clusterMass[n]];
    const weight = mass || 1e-300;
    cluster.mass += mass;
    cluster.weight += weight;
    cluster.start += ((data.clusterStart[n] - cluster.start) * weight) / cluster.weight;
    cluster.end += ((data.clusterEnd[n] - cluster.end) * weight) / cluster.weight;
    const same = cluster.words.find(({ entry }) => data.clusterSameWord[entry] === data.clusterSameWord[n]);
    if (same) same.mass += mass;
    else cluster.words.push({ entry: n, mass });
  });
  for (const { words } of clusters.values()) words.sort((a, b) => b.mass - a.mass);
  return { home, clusters };
}

function stateAt(data, position) {
  const drawnPlacedAt = Int32Array.from(data.drawnCluster, (n) => (data.clusterMergedAt[n] ?? 0) - 1);
  if (position > data.merges) {
    const openedAt = Int32Array.from(data.number, (number) => data.classOpenedAt[number - 1] ?? 0);
    const entryFirst = Int32Array.from(data.entryCell, (cell) => openedAt[cell] - 1);
    return rowState(data, { drawnPlacedAt, openedAt, entryFirst }, position);
  }
  const merge = below(data.mergeAt, position + 1) - 1;
  const { home, clusters } = clustersAfter(data, merge + 1);
  const columns = {
    drawnPlacedAt,
    drawnCell: Int32Array.from(data.drawnCluster, (n) => home[n] ?? -1),
    entryFirst: Int32Array.from(data.clusterMergedAt, (at) => at - 1),
    entryCell: home,
    entryWord: data.clusterWord,
    entryStart: data.clusterStart,
    entryEnd: data.clusterEnd,
  };
  const state = { ...rowState(data, columns, position), epsilon: false, clusters, layers };
  if (!position) return state;
  const numbers = [data.mergeKept[merge], data.mergeAbsorbed[merge]];
  const before = clustersAfter(data, merge).clusters;
  const pair = numbers.map((number) => before.get(number));
  const focus = { start: Math.min(pair[0].start, pair[1].start), end: Math.max(pair[0].end, pair[1].end) };
  return {
    ...state,
    merge,
    pair,
    focus,
    merged: clusters.get(numbers[0]),
    lights: (i) => columns.drawnCell[i] === numbers[0],
  };
}

function nameOf(data, { words }) {
  const names = words.slice(0, MOST_ROWS).map(({ entry }) => data.words[data.clusterWord[entry]]);
  return names.join(" / ") + (words.length > MOST_ROWS ? " / …" : "");
}

// Likeliest first, each in the highest rows that are free. The new cluster is never among those left without room.
function packed(scene, reserved) {
  const { data, state, axis, left, right } = scene;
  const boxes = [];
  const inView = [...state.clusters.values()].filter(({ start, end }) => axis.x(end) >= left && axis.x(start) <= right);
  inView.sort((a, b) => (b === reserved) - (a === reserved) || b.mass - a.mass);
  for (const cluster of inView) {
    const rows = cluster.words.filter(({ mass }, i) => i === 0 || (i < MOST_ROWS && mass >= 0.005));
    const [from, to] = [axis.x(cluster.start), axis.x(cluster.end)];
    const wordWidth = textWidth(data.words[data.clusterWord[rows[0].entry]], 13) + 10;
    const width = Math.max(to - from, cluster === state.merged ? 70 : 0, Math.min(wordWidth, 70));
    const x = Math.max((from + to - width) / 2, 2);
    const near = boxes.filter((box) => box.x < x + width - 4 && x < box.x + box.width - 4);
    const tops = Array.from({ length: ROWS - rows.length + 1 }, (_, top) => top);
    const free = tops.filter((top) => near.every((box) => box.top >= top + rows.length || top >= box.bottom));
    const top = free.at(cluster === reserved ? -1 : 0);
    if (free.length) boxes.push({ cluster, rows, x, width, top, bottom: top + rows.length });
  }
  const lost = inView.includes(state.merged) && !boxes.some((box) => box.cluster === state.merged);
  return lost ? packed(scene, state.merged) : { boxes, hidden: inView.length - boxes.length };
}

function drawCluster(scene, { cluster, rows, x, width, top }) {
  const { data, state, colours } = scene;
  const [y, current] = [data.heights.classes + top * (ROW + 1), cluster === state.merged];
  const edge = { stroke: current ? colours.amber : colours.grey, "stroke-width": current ? 2 : 0.7 };
  const box = { x: x + 1, y, width: width - 2, height: rows.length * ROW - 1, rx: 4, fill: "none", ...edge };
  const words = rows.map((row, i) =>
    drawRow(scene, { ...row, leads: i === 0, lit: current }, { x: x + 1, y: y + i * ROW, width: width - 2 }),
  );
  const title = `${nameOf(data, cluster)}${chance(data, cluster.mass, ": ")}, ${span(data, cluster.start, cluster.end)}`;
  const inner = tag("title", {}, esc(title)) + words.join("") + tag("rect", box);
  return tag("g", { class: current ? "cluster merged" : "cluster" }, inner);
}

function layers(scene) {
  const { data, state, axis, colours, left } = scene;
  const { boxes, hidden } = packed(scene);
  const sides = (state.pair ?? []).map((side, i) => {
    const [x, y] = [axis.x(side.start), data.heights.focus + 2 + 20 * i];
    const place = { x, y, width: axis.x(side.end) - x, spills: true };
    return pill(scene, { ...place, colour: colours.amber, word: nameOf(data, side), mass: side.mass });
  });
  const foot = { x: left + 12, y: data.heights.total - 5, "font-size": 11, fill: colours.soft };
  const note = tag("text", foot, hidden ? `No room here for ${plural(hidden, "fainter cluster")}` : "");
  return [sides.join("") + note, ...boxes.map((box) => drawCluster(scene, box))];
}

function headline(data, state) {
  if (state.pruning) return passHeadline(state.data, state);
  if (state.epsilon)
    return "Every two clusters are now in order, so each is a class. Each gets an ε, the chance that no word was said there: 1 less the sum of its words.";
  if (!state.pair)
    return `Arcs with the same word, start and end form a cluster: ${plural(data.clusters, "cluster")} to begin with. The most alike will be merged, a pair at a time.`;
  const [a, b] = state.pair.toSorted((x, y) => y.mass - x.mass).map((side) => `<b>“${esc(nameOf(data, side))}”</b>`);
  if (state.stage === SAME_WORD)
    return `Two clusters of ${a} merge: they are the same word, they overlap, and no such pair that could merge is more alike.`;
  return data.mergeOverlap[state.merge] > 0
    ? `${a} and ${b} merge as rivals: no path holds both, and no other pair near them is more alike.`
    : `${a} and ${b} do not overlap, but nothing puts them in order, and no rivals are nearer. So they merge.`;
}

function details(data, state) {
  const listed = [];
  if (state.pair) {
    const i = state.merge;
    const side = (one) => `<b>${esc(nameOf(data, one))}</b> ${exact(one.mass)}, ${span(data, one.start, one.end)}`;
    const [overlap, [p, q]] = [data.mergeOverlap[i], data.mergePosteriors.subarray(2 * i, 2 * i + 2)];
    const whose = state.stage === SAME_WORD ? "of the most alike members" : "of each side, as a mean per word";
    const product = `overlap ${exact(overlap)} × posteriors ${exact(p)} × ${exact(q)} = <b>${exact(data.mergeSimilarity[i])}</b>`;
    listed.push(["The pair", state.pair.map(side).join(" and ")]);
    if (overlap > 0) {
      listed.push(["How alike", product]);
      listed.push(["", `Overlap: time shared ÷ both lengths. Posteriors: the probabilities ${whose}.`]);
    } else listed.push(["Gap", `${exact(Math.abs(overlap))} of their two lengths added`]);
  }
  if (state.epsilon) listed.push(["Consensus", sentence(data, data.consensus)]);
  else if (!state.pair)
    listed.push(["Clusters", `${whole(data.clusters)} now, ${whole(data.classOpenedAt.length)} at the end`]);
  if (data.leftOut && !state.pair)
    listed.push(["Left out", `${plural(data.leftOut, "arc")} in clusters under ${data.clusterFloor}; they count as ε`]);
  return facts(listed);
}

export const merges = {
  stateAt,
  headline,
  details,
  algorithm: (data, state) => algorithmLines(data, state, ""),
};
