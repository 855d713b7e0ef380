// The stage before the pivot, in words: each sum and product that cnviz/stepper/sums.py worked out, and the paths.

import { NON_WORD } from "./draw.js";
import { esc, exact, plural, weight } from "./payload.js";
import { facts } from "./stages.js";
import { sumState } from "./sweeps.js";

const PHASES = { forward: "Forward", backward: "Backward", product: "Product", paths: "Paths" };
const LINES = {
  forward: "Add up the paths from the start to each node.",
  backward: "Add up the paths from each node to the end.",
  product: "Forward × weight × backward, over the total.",
  paths: "Each path has its share of the total.",
};

// That of a path through a long recording is too small for a number to hold.
const share = (path) => (Math.exp(path.share) > 1e-300 ? exact(Math.exp(path.share)) : weight(path.share));
const isWord = (data, arc) => data.kind[data.word[arc]] !== NON_WORD;
const named = (data, arc) => (isWord(data, arc) ? `“${esc(data.words[data.word[arc]])}”` : "a silent arc");

function headline(data, { sum }) {
  if (sum.kind === "paths")
    return `This path has <b>${share(sum)}</b> of the total weight. Below is what will be built: the path takes a word, or ε (no word), from each box.`;
  if (sum.kind === "product")
    return `The paths through <b>${named(data, sum.arc)}</b> hold <b>${exact(sum.posterior)}</b> of the weight of all paths. That share is its probability, or posterior.`;
  const forward = sum.kind === "forward";
  if (!sum.terms.length)
    return forward
      ? "A path is one way through the arcs, and weighs their weights multiplied. To add up all paths without listing them, begin with <b>1</b> at the start."
      : "Now the same from right to left, beginning with <b>1</b> at the end.";
  const paths = forward ? "from the start to the orange ring" : "from the orange ring to the end";
  const whole = sum.whole ? " That is the total: the weight of all paths." : "";
  return `The paths ${paths} weigh <b>${weight(sum.total)}</b> together.${whole}`;
}

const factor = (value, what) => `<span class="factor">${value}<small>${what}</small></span>`;

function working(data, sum) {
  if (sum.kind === "product") {
    const factors = ["forward", "weight", "backward"].map((name) => factor(weight(sum[name]), name));
    return `${factors.join(" × ")} ÷ ${factor(weight(sum.total), "total")} = ${factor(`<b>${exact(sum.posterior)}</b>`, "posterior")}`;
  }
  const terms = sum.terms.map((term) =>
    factor(`${weight(term.carried)} × ${weight(term.weight)}`, named(data, term.arc)),
  );
  if (sum.others) terms.push(factor(weight(sum.rest), plural(sum.others, "other arc")));
  const result = factor(`<b>${weight(sum.total)}</b>`, `${sum.kind} weight`);
  return terms.length ? `${terms.join(" + ")} = ${result}` : result;
}

function pathList(data, chosen) {
  const paths = data.sums.filter(({ kind }) => kind === "paths");
  const buttons = paths.map((path, n) => {
    const label = `<b>${share(path)}</b> ${path.passed ? "… " : ""}${esc(path.words.join(" ")) || "<i>no word</i>"}`;
    return `<button type="button" data-seek="${n - paths.length}" aria-pressed="${path === chosen}">${label}</button>`;
  });
  return `<dt>The best path of each likely wording</dt><dd class="paths">${buttons.join("")}</dd>`;
}

function details(data, { sum }) {
  if (sum.kind === "paths") return pathList(data, sum);
  const rows = [[sum.kind === "product" ? `Arc ${data.position[sum.arc]}` : `Node ${sum.name}`, working(data, sum)]];
  if (sum.terms?.length) {
    const [way, end] = sum.kind === "forward" ? ["in", "start"] : ["out", "end"];
    rows.push(["Each term", `an arc ${way}: the ${sum.kind} weight at its ${end} × its own weight`]);
  } else if (sum.terms) rows.push(["Weight", "how well an arc's word fits the sound and the language"]);
  else if (data.withRivals && isWord(data, sum.arc))
    rows.push([
      "Confidence",
      `the recogniser gave this word ${exact(data.posterior[sum.arc])}, and the network uses that`,
    ]);
  if (data.sums.filter(({ kind }) => kind === "product").length < data.arcs)
    rows.push([
      "Shown",
      `nodes and arcs ${data.joined ? "that are drawn" : "along the best path"}; the sums count every arc`,
    ]);
  return facts(rows);
}

function algorithm(_, { sum }) {
  const item = ([kind, text]) =>
    `<li${kind === sum.kind ? ' class="now" aria-current="step"' : ""}><b>${PHASES[kind]}.</b> ${text}</li>`;
  return Object.entries(LINES).map(item).join("");
}

export const sums = { stateAt: sumState, headline, details, algorithm };
