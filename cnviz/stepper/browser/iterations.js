// Minimum Bayes risk, iteration by iteration: the hypothesis, the classes that it gave, and its expected errors.

import { drawNetwork, tag } from "./draw.js";
import { algorithmLines, headline as passHeadline } from "./explain.js";
import { clamp, esc, plural } from "./payload.js";
import { facts, pill, rowState, sentence } from "./stages.js";

function stateAt(data, position) {
  const round = clamp(position - 1, 0, data.iterations.length - 1);
  const names = Object.keys(data.columns).filter((name) => name.startsWith(`${round}.`));
  const own = Object.fromEntries(names.map((name) => [name.split(".")[1], data[name]]));
  // For each class: its cell, the word that the hypothesis held there, and the one chosen. -1 is no word.
  const places = Array.from(own.number, (number, k) => ({
    k,
    held: own.held[number - 1],
    chosen: own.chosen[number - 1],
  }));
  const changes = position ? places.filter(({ held, chosen }) => held !== chosen) : [];
  const focus = changes.length ? { start: own.edges[changes[0].k], end: own.edges[changes[0].k + 1] } : null;
  const columns = { ...own, drawnPlacedAt: [], entryFirst: [], openedAt: [] }; // a click has nowhere to lead
  return { ...rowState(data, columns, position), round, places, changes, focus, layers };
}

function layers(scene) {
  const { data, state, axis, colours, left, right } = scene;
  const { focus, classes } = data.heights;
  const hypothesis = state.places.slice(axis.cellAt(left), axis.cellAt(right) + 1).map((place) => {
    const changes = state.position > 0 && place.held !== place.chosen;
    if (!(place.held >= 0 || changes)) return "";
    const [x, width] = [axis.at[place.k] + 1.5, axis.at[place.k + 1] - axis.at[place.k] - 3];
    const [word, colour] = [data.words[place.held] ?? "ε", changes ? colours.amber : colours.blue];
    const arrow = { d: `M${x + width / 2} ${focus + 35}V${classes - 2}m-4 -5l4 5l4 -5`, fill: "none" };
    const pointer = changes ? tag("path", { class: "change", ...arrow, stroke: colour, "stroke-width": 2 }) : "";
    return pill(scene, { x, y: focus + 16, width, colour, word }) + pointer;
  });
  const label = tag("text", { x: left + 14, y: focus + 12, "font-size": 11, fill: colours.soft }, "Hypothesis");
  return [label + hypothesis.join(""), ...(state.position ? drawNetwork(scene) : [])];
}

function change(data, { held, chosen }) {
  const [was, now] = [held, chosen].map((word) => word >= 0 && `<b>“${esc(data.words[word])}”</b>`);
  if (was && now) return `${now} replaces ${was}`;
  return was ? `${was} is dropped` : `${now} is added`;
}

function headline(data, state) {
  if (state.pruning) return passHeadline(state.data, state);
  if (!state.position)
    return "The best path is the first hypothesis: a guess at the words, to be changed until it can expect no fewer errors.";
  if (!data.measuresDoubt) return "The recogniser gave no rivals, so its first guess is the consensus.";
  const expected = `Against all the paths, this hypothesis expects <b>${data.iterations[state.round].errors.toFixed(3)}</b> word errors.`;
  if (!state.changes.length)
    return `${expected} It wins every class, so it is the consensus: the final choice of words.`;
  const first = state.changes.slice(0, 2).map((place) => change(data, place));
  const more = state.changes.length > 2 ? `, with ${plural(state.changes.length - 2, "more change")}` : "";
  return `${expected} Each class takes its likeliest entry, so ${first.join(" and ")}${more}.`;
}

function details(data, state) {
  const listed = [["Hypothesis", sentence(data, data.iterations[state.round])]];
  if (state.position && data.measuresDoubt) {
    const errors = data.iterations.slice(0, state.round + 1).map((one) => one.errors.toFixed(3));
    const falling = [...errors.slice(0, -1), `<b>${errors.at(-1)}</b>`].join(" → ");
    listed.push(["Expected errors", `<span class="errors">${falling}</span>`]);
    const next = data.iterations[state.round + 1];
    if (next) listed.push(["Next hypothesis", sentence(data, next)]);
  }
  listed.push(["", "Expected errors: each path's word errors × its probability, added up."]);
  return facts(listed);
}

function branchOf(state) {
  if (!state.position || state.pruning) return "";
  return state.changes.length ? "change" : "stop";
}

export const iterations = {
  stateAt,
  headline,
  details,
  algorithm: (data, state) => algorithmLines(data, state, branchOf(state)),
};
