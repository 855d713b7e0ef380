// The network at a position of the trace. It adds up the recorded decisions and decides nothing.
// Decisions are numbered within their portion; `data.earlier` came before it.

import { below } from "./payload.js";

export const [PIVOT, JOIN, SPLIT, DEFER] = [0, 1, 2, 3];

export function arcOf(data, arc) {
  const start = data.time[data.source[arc]];
  const end = Math.max(start, data.time[data.target[arc]]);
  return { start, end, word: data.word[arc], posterior: data.posterior[arc], position: data.position[arc] };
}

// The arcs that prove a split or a sliver join. Other decisions have none.
export function conflictPath(data, decision) {
  return Array.from(data.conflictArc.subarray(below(data.conflictOf, decision), below(data.conflictOf, decision + 1)));
}

// How many classes a decision's arc overlapped, and the first few of them.
export function overlapsOf(data, decision) {
  const row = data.overlaps.subarray(data.overlapsRow[decision] * (1 + 2 * data.listedOverlaps));
  const length = Math.min(row[0], data.listedOverlaps);
  return {
    total: row[0],
    listed: Array.from({ length }, (_, n) => ({ k: row[1 + 2 * n], thousandths: row[2 + 2 * n] })),
  };
}

// The step, this one or one to come, that places words by the pivot's concepts.
export const stepNeedingConcepts = (data, state) => data.stages?.slice(state.stage).find((stage) => stage.byConcept);

// For each cell, the class that covers it at a position: itself once open, else the class it will be split from.
function owners(data, position) {
  const owner = new Int32Array(data.width.length);
  for (const k of data.byAge) {
    owner[k] = data.openedAt[k] <= position ? k : data.parent[k] === k ? -1 : owner[data.parent[k]];
  }
  return owner;
}

// The first cell of a class, and the one past its last.
export function extent(owner, k) {
  let [from, to] = [k, k + 1];
  while (owner[from - 1] === k) from--;
  while (owner[to] === k) to++;
  return [from, to];
}

export function stateAt(data, position) {
  const cells = data.width.length;
  if (data.mode !== "build") {
    const owner = Int32Array.from({ length: cells }, (_, k) => k);
    return { owner, mass: data.entryMass, has: () => true, epsilon: true, pruning: true };
  }
  const made = Math.min(position, data.decisions);
  const own = Math.min(made - data.earlier, data.arc.length);
  const mass = Float64Array.from(data.massBefore);
  const filled = new Float64Array(cells);
  const filling = data.withRivals ?? data.posterior; // rivals that the recogniser did not name are not ε
  for (let i = 0; i < own; i++) {
    if (data.entry[i] < 0) continue;
    mass[data.entry[i]] += data.posterior[data.arc[i]];
    filled[data.entryCell[data.entry[i]]] += filling[data.arc[i]];
  }
  const leader = Int32Array.from(data.leaderBefore);
  for (let i = 0; i < data.leaderAt.length && data.leaderAt[i] < own; i++) {
    leader[data.entryCell[data.entry[data.leaderAt[i]]]] = data.leaderWord[i];
  }
  return {
    position,
    decision: position <= data.decisions ? own - 1 : -1,
    stage: Math.max(
      0,
      data.stages.findIndex((stage) => position <= stage.end),
    ),
    owner: owners(data, position),
    mass,
    filled,
    leader,
    has: (entry) => data.entryFirst[entry] < made,
    epsilon: position > data.decisions,
    pruning: position > data.decisions + 1,
  };
}

// The entries of a class so far, best first.
export function entriesOf(data, state, k) {
  const found = [];
  for (let entry = below(data.entryCell, k); data.entryCell[entry] === k; entry++) {
    if (state.has(entry)) found.push(entry);
  }
  if (state.epsilon) return found; // the network's own order, which settles ties
  const leads = (entry) => data.entryWord[entry] === state.leader[k];
  return found.sort((a, b) => leads(b) - leads(a) || state.mass[b] - state.mass[a]);
}

// How a class stands. Every size of box is drawn from this, so that no zoom can show another winner.
export function standing(data, state, k) {
  const wins = state.epsilon ? data.ratio[k] <= 1 : state.leader[k] >= 0;
  return {
    wins,
    struck: wins && data.threshold > data.keptUpTo[k],
    pruned: state.pruning && data.ratio[k] > data.pruneRatio,
    epsilon: state.epsilon ? data.epsilon[k] : Math.max(0, 1 - data.filledBefore[k] - state.filled[k]),
  };
}

// The class that the current arc overlapped most and could not join, or -1.
export function refusedBy(data, state) {
  const i = state.decision;
  return data.action?.[i] === SPLIT || data.sliver?.[i] ? data.candidate[i] : -1;
}
