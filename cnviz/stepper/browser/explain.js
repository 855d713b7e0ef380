// The recorded decision in words, and the line of the algorithm that made it.

import { chance, EMPTY, NON_WORD, span } from "./draw.js";
import { below, clamp, esc, plural, whole } from "./payload.js";
import { arcOf, conflictPath, DEFER, JOIN, overlapsOf, PIVOT, SPLIT, stepNeedingConcepts } from "./replay.js";
import { facts, meant, WORDS, wording } from "./stages.js";

// The line under a step that the decision took, or "" for the step's own line.
function branchOf(data, state) {
  const action = data.action[state.decision];
  if (action === DEFER) return "defer";
  if (action === SPLIT || data.sliver[state.decision]) return "split";
  return action === JOIN && !data.stages[state.stage].mayDefer ? "join" : "";
}

export const algorithm = (data, state) => algorithmLines(data, state, branchOf(data, state));

export function algorithmLines(data, state, branch) {
  const item = (line) => {
    const applies = line.stages.includes(state.stage);
    const now = applies && line.branch === branch;
    const classes = [line.branch && "inner", applies && !line.branch && "within", now && "now"].filter(Boolean);
    const name = line.name && `<b>${esc(line.name)}.</b> `;
    return `<li class="${classes.join(" ")}"${now ? ' aria-current="step"' : ""}>${name}${esc(line.text)}</li>`;
  };
  return data.lines.map(item).join("");
}

const quoted = (data, word) => `<b>“${esc(data.words[word])}”</b>`;

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ordinal = (n) => whole(n) + ({ one: "st", two: "nd", few: "rd" }[ORDINALS.select(n)] ?? "th");

// For each cell, the best word that its class has so far, or -1.
function bestWords(data, state) {
  const [words, most] = [Int32Array.from(data.bestBefore), new Float64Array(state.owner.length).fill(-1)];
  data.entryCell.forEach((k, entry) => {
    if (state.has(entry) && state.mass[entry] > most[k])
      [words[k], most[k]] = [data.entryWord[entry], state.mass[entry]];
  });
  return words;
}

// A class is named after its best word, as the board shows it, and counted from the left if several have that word.
function naming(data, state, k) {
  state.bestWords ??= bestWords(data, state);
  const word = state.bestWords[k];
  const alike = state.owner.filter((owner, cell) => owner === cell && state.bestWords[cell] === word);
  return [alike.length > 1 ? `${ordinal(alike.indexOf(k) + 1)} ` : "", word < 0 ? "pause" : quoted(data, word)];
}

// The class that an arc joins. Where its opener is the reason, or the arc's own word now leads, it goes by its opener.
function homeName(data, state) {
  const k = data.entryCell[data.entry[state.decision]];
  const name = className(data, state, k);
  const [first, best] = [data.opener[k], state.bestWords[k]];
  const byOpener = data.stages[state.stage].mayDefer || best === data.word[data.arc[state.decision]];
  if (!byOpener || first === best) return name;
  return first < 0 ? "the class that began as a pause" : `the class that ${quoted(data, first)} opened`;
}

function className(data, state, k) {
  const [which, name] = naming(data, state, k);
  return `the ${which}${state.bestWords[k] < 0 ? "" : "class of "}${name}`;
}

export function headline(data, state) {
  const i = state.decision;
  if (state.pruning) {
    if (data.pruneRatio === Infinity) return "Pruning, which drops classes that are almost surely silent, is off.";
    if (!data.pruned)
      return `Pruning drops a class if a gap (ε) is over ${data.pruneRatio} times as likely as its best word. Here it drops none.`;
    return `Pruning drops ${plural(data.pruned, "class", "classes")} where a gap (ε) is over ${data.pruneRatio} times as likely as the best word. The winning words stay the same.`;
  }
  if (state.epsilon) {
    const left = data.leftOut ? `, which here includes the ${plural(data.leftOut, "arc")} that no step placed` : "";
    return `Each class gets an ε (epsilon), the chance that no word was said there: 1 less the sum of its words${left}.`;
  }
  if (i < 0)
    return "Nothing is placed yet. The first guess, in blue, will open the first classes, which are called the pivot.";
  const word = quoted(data, data.word[data.arc[i]]);
  const home = data.entry[i] >= 0 && homeName(data, state);
  const { mayDefer, byConcept } = data.stages[state.stage];
  if (data.action[i] === PIVOT) {
    const complete =
      state.position === data.stages[0].end
        ? ' These first classes are the pivot.<span class="prompt"> Press <b>Next arc</b> to go on.</span>'
        : "";
    return `${word} is in the first guess (the best path), so it opens a class.${complete}`;
  }
  if (data.action[i] === DEFER) {
    const wanted = byConcept ? "with its meaning" : "opened by this word";
    return `${word} waits for a later step: no class ${wanted} overlaps it in the green band, where it may go.`;
  }
  const path = conflictPath(data, i);
  if (path.length) {
    const [blocker, order] = path[0] === data.arc[i] ? [path.at(-1), "before"] : [path[0], "after"];
    const outcome = data.sliver[i] ? "joins the sliver, a tiny class that an earlier split left" : "opens a new class";
    const conflict = `on one path it comes ${order} ${quoted(data, data.word[blocker])}`;
    return `${word} ${outcome}: it overlaps ${className(data, state, data.candidate[i])} most, but ${conflict}.`;
  }
  if (!mayDefer) return `${word} joins ${home}, which it overlaps most.`;
  if (!byConcept) return `${word} joins ${home}, the same word.`;
  return `${word} joins ${home}: both mean <b>${esc(data.pivotConcepts[data.entryCell[data.entry[i]]])}</b>.`;
}

export function details(data, state) {
  const i = state.decision;
  const listed = [];
  if (i >= 0) {
    const arc = arcOf(data, data.arc[i]);
    const kind = data.hasRules
      ? data.kind[arc.word] === EMPTY
        ? ", an empty word (no rule uses it)"
        : ", a word that a rule uses"
      : "";
    listed.push([
      `Arc ${arc.position}`,
      `${quoted(data, arc.word)}${kind}${chance(data, arc.posterior, ", probability ")}, ${span(data, arc.start, arc.end)}`,
    ]);
    if (data.action[i] !== PIVOT) {
      const after = data.after[i] >= 0 && `after ${className(data, state, data.after[i])}`;
      const before = data.before[i] < data.width.length && `before ${className(data, state, data.before[i])}`;
      listed.push([
        '<i class="swatch"></i>Order window',
        `it may go ${[after, before].filter(Boolean).join(" and ") || "anywhere: no placed arc shares a path with it"}`,
      ]);
      listed.push(["Overlaps", overlaps(data, state)]);
    }
    const conflict = conflictPath(data, i);
    if (conflict.length) {
      const path = conflict.map((step) =>
        data.kind[data.word[step]] === NON_WORD ? "·" : esc(data.words[data.word[step]]),
      );
      listed.push(['<i class="swatch red"></i>Conflict', `the path <b>${path.join(" → ")}</b> must keep its order`]);
    }
  }
  if (state.stage === 0)
    listed.push(["Path", "one way through the arcs from left to right: a sentence that may have been said"]);
  const needing = stepNeedingConcepts(data, state);
  if (needing) {
    const concepts = [...new Set(Object.values(data.pivotConcepts))].slice(0, 12).map(esc).join(", ");
    const why = data.hasRules
      ? "none: no word of the first guess has a meaning on its own"
      : "none are known, as there is no rule file";
    listed.push(["Synonyms", concepts ? `will be sought for what the first guess means: ${concepts}` : why]);
  }
  const meaning = data.meanings.findLast(([position]) => position <= state.position)[1];
  const soFar = `<span class="so-far">${winning(data, state)}</span>${meant(data, meaning)}`;
  listed.splice(i >= 0 ? 1 : 0, 0, ["Winning so far", soFar]);
  return facts(listed);
}

// Of a long recording, the words around the arc that is being decided.
function winning(data, { leader, decision }) {
  const words = Array.from(
    leader.filter((word) => word >= 0),
    (word) => data.words[word],
  );
  const cell = decision >= 0 ? below(data.edges, arcOf(data, data.arc[decision]).start) : 0;
  const before = leader.subarray(0, cell).filter((word) => word >= 0).length;
  const passed = clamp(before - WORDS / 2, 0, words.length - WORDS);
  return (passed ? "… " : "") + wording(words.slice(passed), "no word outweighs its ε yet");
}

function overlaps(data, state) {
  const i = state.decision;
  const { total, listed } = overlapsOf(data, i);
  if (!total) return data.action[i] === DEFER ? "none" : "none, so the nearest class is tried";
  const chip = ({ k, thousandths }) => {
    const inside = k > data.after[i] && k < data.before[i];
    const classes = ["overlap", inside && "inside", k === data.candidate[i] && "tried"].filter(Boolean);
    const title = `${inside ? "Inside" : "Outside"} the order window`;
    const name = naming(data, state, k).join("");
    const amount = data.timed ? `${thousandths ? whole(thousandths) : "&lt;1"} ms` : (thousandths / 1000).toFixed(2);
    return `<span class="${classes.join(" ")}" title="${title}">${inside ? "✓" : "✗"} ${name} ${amount}</span>`;
  };
  return listed.map(chip).join(" ") + (total > listed.length ? ` +${total - listed.length}` : "");
}
