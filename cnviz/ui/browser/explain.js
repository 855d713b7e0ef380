// The recorded decision in words, and the line of the algorithm that made it.

const LINES = {
  pivot: "<b>Pivot.</b> Each word of the best path opens a class.",
  1: "<b>Step 1.</b> A word of the pivot joins the class it opened.",
  2: "<b>Step 2.</b> A synonym joins the class of its concept.",
  defer: "If no such class is in its order window, it waits.",
  any: "<b>Every other arc</b> tries the class it overlaps most.",
  3: "<b>Step 3.</b> A non-empty word tries the class it overlaps most.",
  4: "<b>Step 4.</b> Then each empty word does the same.",
  join: "If that class is in its order window, it joins.",
  split: "If not, it opens a new class, or joins a sliver there.",
  epsilon: "<b>Epsilon.</b> ε is what a class lacks of 1.",
  pruning: "<b>Pruning.</b> Drop a class if ε > ratio × its best word.",
};
const LINES_OF = {
  pivot: ["pivot", "any", "join", "split", "epsilon", "pruning"],
  multilevel: ["pivot", "1", "2", "defer", "3", "4", "join", "split", "epsilon", "pruning"],
  "multilevel-no-empty": ["pivot", "1", "2", "defer", "3", "join", "split", "epsilon", "pruning"],
};

const overflows = (data, i) => data.action[i] === JOIN && data.entryCell[data.entry[i]] !== data.candidate[i];

function algorithm(data, state) {
  const action = data.action[state.decision];
  const step = state.epsilon ? (state.pruning ? "pruning" : "epsilon") : !state.stage ? "pivot" : data.method === "pivot" ? "any" : `${state.stage}`;
  const branch = action === DEFER ? "defer" : action === SPLIT || overflows(data, state.decision) ? "split" : action === JOIN && !"12".includes(step) ? "join" : step;
  const item = (key) => {
    const classes = [["defer", "join", "split"].includes(key) && "inner", key === step && "within", key === branch && "now"];
    return `<li class="${classes.filter(Boolean).join(" ")}"${key === branch ? ' aria-current="step"' : ""}>${LINES[key]}</li>`;
  };
  return LINES_OF[data.method].map(item).join("");
}

const quoted = (data, word) => `<b>“${esc(data.words[word])}”</b>`;

// A class is named after the word that opened it.
function className(data, state, k) {
  const opener = data.openedAt[k] - 1;
  return data.entryCell[data.entry[opener]] === k ? `the class of ${quoted(data, data.word[data.arc[opener]])}` : "the class of a pause";
}

function headline(data, state) {
  const i = state.decision;
  if (state.pruning) {
    const gone = data.ratio.filter((ratio) => ratio > data.pruneRatio).length;
    if (data.pruneRatio === Infinity) return "Pruning is off, so every class stays.";
    return `Pruning drops ${plural(gone, "class", "classes")} whose ε is over ${data.pruneRatio} times the best word. The consensus cannot change.`;
  }
  if (state.epsilon) {
    const left = data.method === "multilevel-no-empty" ? ", which here includes the empty words left out" : "";
    return `Each class gets an ε, the posterior of saying nothing: 1 less the sum of its words${left}.`;
  }
  if (i < 0) return "Nothing is placed yet. The best path, in blue, will be the pivot.";
  const word = quoted(data, data.word[data.arc[i]]);
  const home = className(data, state, data.entryCell[data.entry[i]]);
  const restricted = data.method !== "pivot" && state.stage <= 2;
  switch (data.action[i]) {
    case PIVOT:
      return `${word} is on the best path, so it opens a class.${i + 1 === data.stages[0].end ? " The pivot is complete: press Play." : ""}`;
    case DEFER:
      return `${word} waits for a later step: no class ${state.stage === 1 ? "opened by this word" : "of its concept"} overlaps it inside its order window.`;
    case JOIN: {
      if (overflows(data, i)) return `${word} cannot enter ${className(data, state, data.candidate[i])}, so it joins the sliver that an earlier split left where it must go.`;
      const concept = data.pivotConcepts[data.entryCell[data.entry[i]]];
      return `${word} joins ${home}${!restricted ? ", which it overlaps most" : state.stage === 1 ? ", the same word" : `: both mean <b>${esc(concept)}</b>`}.`;
    }
    default: {
      const proof = data.proofs[i];
      const [blocker, order] = proof[0] === data.arc[i] ? [proof.at(-1), "before"] : [proof[0], "after"];
      return `${word} opens a new class: it overlaps ${className(data, state, data.candidate[i])} most, but on one path it comes ${order} ${quoted(data, data.word[blocker])}.`;
    }
  }
}

function details(data, state) {
  const i = state.decision;
  const facts = [];
  if (i >= 0) {
    const arc = arcOf(data, data.arc[i]);
    const kind = data.hasRules ? (data.kind[arc.word] === EMPTY ? ", an empty word" : ", a non-empty word") : "";
    facts.push([`Arc ${arc.position}`, `${quoted(data, arc.word)}${kind}, posterior ${exact(arc.posterior)}, ${span(data, arc.start, arc.end)}`]);
    if (data.action[i] !== PIVOT) {
      const after = data.after[i] >= 0 && `after ${className(data, state, data.after[i])}`;
      const before = data.before[i] < data.width.length && `before ${className(data, state, data.before[i])}`;
      facts.push(['<i class="swatch"></i>Order window', [after, before].filter(Boolean).join(" and ") || "anywhere: no placed arc shares a path with it"]);
      facts.push(["Overlaps", overlaps(data, state, arc)]);
    }
    if (data.proofs[i]) {
      const path = data.proofs[i].map((step) => (data.kind[data.word[step]] === NON_WORD ? "·" : esc(data.words[data.word[step]])));
      facts.push(['<i class="swatch red"></i>Conflict', `the path <b>${path.join(" → ")}</b> must keep its order`]);
    }
  }
  if (data.method !== "pivot" && state.stage <= 2) {
    const concepts = [...new Set(Object.values(data.pivotConcepts))].slice(0, 12).map(esc).join(", ");
    facts.push(["Pivot's concepts", concepts || (data.hasRules ? "none from a one-word rule, so step 2 places nothing" : "there is no rule file, so step 2 has nothing to do")]);
  }
  const words = Array.from(state.leader).filter((word) => word >= 0);
  const consensus = words.slice(0, 40).map((word) => esc(data.words[word])).join(" ") + (words.length > 40 ? " …" : "");
  const meaning = data.meanings.findLast(([position]) => position <= state.position)[1];
  facts.splice(i >= 0, 0, ["So far", `<span class="so-far">${consensus || "<i>no word outweighs its ε yet</i>"}</span>${data.hasRules ? ` → <b>${meaning ? esc(meaning) : "<i>rejected</i>"}</b>` : ""}`]);
  return facts.map(([name, value]) => `<dt>${name}</dt><dd>${value}</dd>`).join("");
}

// With each class as it stood before the decision.
function overlaps(data, state, arc) {
  const i = state.decision;
  const owner = owners(data, i);
  const found = [];
  for (let cell = Math.max(below(data.edges, arc.start) - 1, 0); cell < owner.length && data.edges[cell] < arc.end; ) {
    const k = owner[cell];
    const [from, to] = extent(owner, k);
    const overlap = Math.min(arc.end, data.edges[to]) - Math.max(arc.start, data.edges[from]);
    if (overlap > 1e-9) found.push({ k, overlap });
    cell = to;
  }
  const chip = ({ k, overlap }) => {
    const inside = k > data.after[i] && k < data.before[i];
    const amount = data.timed ? `${overlap < 0.001 ? "<1" : whole(1000 * overlap)} ms` : overlap.toFixed(2);
    const name = className(data, state, k).replace("the class of ", "");
    return `<span class="overlap${inside ? " inside" : ""}${k === data.candidate[i] ? " tried" : ""}" title="${inside ? "Inside" : "Outside"} the order window">${inside ? "✓" : "✗"} ${name} ${esc(amount)}</span>`;
  };
  found.sort((a, b) => (b.k === data.candidate[i]) - (a.k === data.candidate[i]) || b.overlap - a.overlap);
  return found.slice(0, 4).map(chip).join(" ") + (found.length > 4 ? ` +${found.length - 4}` : "") || "none, so the nearest class is tried";
}
