// What the steppers of clustering and of minimum Bayes risk share.

import { caption, tag } from "./draw.js";
import { esc } from "./payload.js";
import { stateAt } from "./replay.js";

// The state of a finished row of classes, held in some columns, at a position of a stepper.
export function rowState(whole, columns, position) {
  const data = { ...whole, ...columns, mode: "consensus" };
  const stage = whole.stages.findIndex(({ end }) => position <= end);
  return { ...stateAt(data), data, position, stage, pruning: stage === whole.stages.length - 1 };
}

export const facts = (pairs) => pairs.map(([name, value]) => `<dt>${name}</dt><dd>${value}</dd>`).join("");

// What some words mean. A build's words have not met the favour and the threshold, which may yet change that.
export function meant(data, meaning, early = Boolean(data.kept)) {
  if (!data.hasRules) return "";
  return ` → <b>${meaning ? esc(meaning) : "<i>rejected</i>"}</b>${early ? `, before ${data.kept.before}` : ""}`;
}

export const WORDS = 40; // of a sentence

export const wording = (words, none = "no words") =>
  esc(words.slice(0, WORDS).join(" ")) + (words.length > WORDS ? " …" : "") || `<i>${none}</i>`;

export const sentence = (data, { words, meaning }) =>
  `<span class="so-far">${wording(words)}</span>${meant(data, meaning)}`;

// At the end of a build, what the favour and the threshold leave of it.
export function afterSettings(data, { pruning }) {
  const { kept } = data;
  if (!kept || !pruning) return "";
  return facts([[kept.settings, `leaves ${wording(kept.words)}${meant(data, kept.meaning, false)}`]]);
}

// A word on a rounded bar. With `spills`, the word is written whole even if the bar is shorter.
export function pill({ data, colours }, { x, y, width, colour, word, mass, spills }) {
  const shape = { x, y, width: Math.max(width, 3), height: 18, rx: 9, fill: colour, "fill-opacity": 0.2 };
  const ink = { x: x + width / 2, y: y + 13.5, "text-anchor": "middle", fill: colours.ink, "font-weight": 600 };
  const label = caption(data, word, mass, spills ? 400 : width - 4, 13);
  return tag("g", { class: "pill" }, tag("rect", { ...shape, stroke: colour }) + tag("text", ink, label));
}
