// A text box with line numbers and indenting. The text is the browser's own: the server is sent copies, and what it
// sends back replaces the text only if nothing has been typed over it. The other half is workspace/editor.py.

const PAUSE_MS = 400;
const RETRY_MS = 3000;
const LINE_PX = 20;
const INDENT = "  ";
const WIDEST = 8; // columns that a tab, or any other character, can take

// The rules that the server has sent to this tab, by digest. Neither side sends such a text again.
globalThis.cnvizRules ??= new Map();
const rulesSent = globalThis.cnvizRules;

const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(3)), (n) => n.toString(16)).join("");

// Typed through the browser's own command, a change can be undone with Ctrl+Z.
function type(box, start, end, text) {
  box.setSelectionRange(start, end);
  if (text || start < end) document.execCommand(text ? "insertText" : "delete", false, text);
}

// How many characters two texts share at the start and at the end, and what the second has between them.
function difference(old, text) {
  const most = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  for (let n = 1 << 23; n; n >>= 1) {
    if (head + n <= most && old.slice(head, head + n) === text.slice(head, head + n)) head += n;
  }
  const ending = (whole, n) => whole.slice(whole.length - tail - n, whole.length - tail);
  for (let n = 1 << 23; n; n >>= 1) {
    if (head + tail + n <= most && ending(old, n) === ending(text, n)) tail += n;
  }
  return [head, text.slice(head, text.length - tail), tail];
}

const patched = (old, [head, middle, tail]) => old.slice(0, head) + middle + old.slice(old.length - tail);

// Types only the part that differs, and returns where that starts.
function rewrite(box, text) {
  const [head, middle, tail] = difference(box.value, text);
  type(box, head, box.value.length - tail, middle);
  return head;
}

function breaks(text, start, end) {
  let found = 0;
  for (let at = text.indexOf("\n", start); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) found++;
  return found;
}

function show(box, text) {
  const { value, selectionStart: caret, scrollTop } = box;
  if (value === text) return;
  if (box.matches(":focus")) {
    const head = rewrite(box, text);
    box.selectionStart = box.selectionEnd = caret <= head ? caret : Math.max(head, caret + text.length - value.length);
  }
  if (box.value !== text) box.value = text;
  box.scrollTop = scrollTop;
}

const lineStart = (text, at) => text.slice(0, at).lastIndexOf("\n") + 1;

// The next line stands under this one's first word, further in after "Name:", and under the dash after a rule.
function newLine(box) {
  const line = box.value.slice(lineStart(box.value, box.selectionStart), box.selectionStart);
  let indent = line.match(/^ *(- +(?=\S+:))?/)[0].length;
  if (/^[^#]*:\s*(#.*)?$/.test(line)) indent += INDENT.length;
  else if (/^ +(then|say|confirm): /.test(line)) indent = Math.max(0, indent - INDENT.length);
  type(box, box.selectionStart, box.selectionEnd, "\n" + " ".repeat(indent));
}

// Enter cannot know whether a rule goes on. So among the rules, a key moves to its place as its colon is typed.
function align(box) {
  const [start, end] = [lineStart(box.value, box.selectionStart), box.selectionEnd];
  const key = box.value.slice(start, end).match(/^ *(?:(- +)?(when|then|say|confirm)|tests|reject|parts|language|adjacent)$/);
  if (!key || box.selectionStart < end) return;
  const above = box.value.slice(0, start).split("\n");
  const rule = above.findLast((line) => /^(\w| *- )/.test(line))?.match(/^( *)(- +)(when|then|say|confirm):/);
  if (!rule) return;
  const indent = key[1] ? rule[1].length : key[2] ? rule[1].length + rule[2].length : 0;
  const aligned = " ".repeat(indent) + key[0].trimStart();
  if (aligned !== key[0]) type(box, start, end, aligned);
}

function shift(box, outwards) {
  const { selectionStart: from, selectionEnd: to, value } = box;
  if (from === to && !outwards) return type(box, from, to, INDENT);
  const start = lineStart(box.value, box.selectionStart);
  const end = (value + "\n").indexOf("\n", Math.max(from, to - 1));
  const old = value.slice(start, end);
  const shifted = outwards ? old.replace(/^ {1,2}/gm, "") : old.replace(/^(?=.)/gm, INDENT);
  if (shifted === old) return;
  rewrite(box, value.slice(0, start) + shifted + value.slice(end));
  const caret = Math.max(start, from + shifted.length - old.length);
  if (from === to) box.setSelectionRange(caret, caret);
  else box.setSelectionRange(start, start + shifted.length);
}

// The line numbers. Only those in sight are drawn, so that typing in a long file stays quick.
class Gutter {
  constructor(box, rows, ruler) {
    Object.assign(this, { box, rows, ruler, marked: new Set() });
    box.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(box);
  }

  // A line that may wrap is laid out unseen.
  heightsOf(lines) {
    const rows = lines.map((line) => {
      if (line.length * (/[^ -\u024f]/.test(line) ? WIDEST : 1) <= this.columns) return null;
      return this.ruler.appendChild(Object.assign(document.createElement("div"), { textContent: line }));
    });
    const heights = rows.map((row) => row?.offsetHeight ?? LINE_PX);
    this.ruler.replaceChildren();
    return heights;
  }

  // Only the lines that have changed are measured again.
  measure() {
    const { value, clientWidth, offsetWidth } = this.box;
    if (clientWidth !== this.width) {
      this.ruler.style.width = `${this.box.getBoundingClientRect().width - offsetWidth + clientWidth}px`;
      Object.assign(this, { width: clientWidth, columns: 0, text: "", heights: [LINE_PX] });
      this.columns = 1000 / (this.heightsOf(["m".repeat(1000)])[0] / LINE_PX);
    }
    if (value === this.text) return;
    const [head, middle, tail] = difference(this.text, value);
    const first = breaks(value, 0, head);
    const last = first + breaks(this.text, head, this.text.length - tail);
    const end = value.indexOf("\n", head + middle.length);
    const lines = value.slice(lineStart(value, head), end < 0 ? value.length : end).split("\n");
    this.heights = this.heights.slice(0, first).concat(this.heightsOf(lines), this.heights.slice(last + 1));
    this.text = value;
  }

  draw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (!this.box.clientWidth) return;
      this.measure();
      const { heights, rows } = this;
      const { scrollTop, clientHeight } = this.box;
      let [i, top] = [0, -scrollTop];
      while (top + heights[i] < -LINE_PX) top += heights[i++];
      rows.style.translate = `0 ${top}px`;
      rows.replaceChildren();
      for (; i < heights.length && top < clientHeight; top += heights[i++]) {
        const row = rows.appendChild(document.createElement(this.marked.has(i + 1) ? "mark" : "div"));
        row.textContent = i + 1;
        row.style.height = `${heights[i]}px`;
      }
    });
  }

  reveal(line) {
    this.measure();
    const top = this.heights.slice(0, line - 1).reduce((sum, height) => sum + height, -this.box.scrollTop);
    if (top < 0 || top > this.box.clientHeight - 2 * LINE_PX) this.box.scrollTop += top - 4 * LINE_PX;
  }
}

class Editor {
  constructor(root, data) {
    this.part = (name) => root.querySelector(name);
    this.box = this.part("textarea");
    this.key = `cnviz-editor-${data.collection}`;
    this.snapshot = this.recall() ?? { text: data.text, base: data.text, ids: [] };
    this.box.value = this.snapshot.text;
    this.gutter = new Gutter(this.box, this.part(".numbers"), this.part(".ruler"));
    this.listen();
  }

  get unapplied() {
    return this.snapshot.text !== this.snapshot.base;
  }

  listen() {
    const { box, part } = this;
    box.oninput = () => this.typed();
    box.onblur = () => this.timer && this.send();
    window.onpagehide = () => box.isConnected && this.remember();
    box.onkeydown = (event) => this.pressed(event);
    // The second half of a double click must not settle a conflict that the first has just brought up.
    const applying = (prefer) => (event) => event.detail < 2 && this.apply(prefer);
    part(".apply").onclick = applying(null);
    part(".mine").onclick = applying("mine");
    part(".theirs").onclick = applying("theirs");
    part(".discard").onclick = () => {
      box.focus();
      this.open(this.data.text, this.data.text);
      this.send();
    };
    part(".download").onclick = () => {
      const href = URL.createObjectURL(new Blob([box.value], { type: "text/yaml" }));
      Object.assign(document.createElement("a"), { href, download: this.data.name }).click();
    };
    part(".bar").onmousedown = (event) => {
      event.preventDefault(); // the box keeps the focus, and so its undo history
      box.focus({ preventScroll: true });
    };
  }

  pressed(event) {
    const leaving = this.escaped;
    if (event.key !== "Shift") this.escaped = event.key === "Escape";
    if (event.isComposing || event.altKey) return;
    const command = event.ctrlKey || event.metaKey;
    if (event.key === ":" && !command) align(this.box);
    if (command && (event.key === "Enter" || event.key === "s")) this.apply();
    else if (event.key === "Enter") newLine(this.box);
    else if (event.key === "Tab" && !leaving && !command) shift(this.box, event.shiftKey);
    else return;
    event.preventDefault();
  }

  typed() {
    if (this.opening) return;
    this.snapshot.text = this.box.value;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), PAUSE_MS);
    this.draw();
  }

  open(text, base) {
    this.opening = true;
    show(this.box, text);
    this.opening = false;
    Object.assign(this.snapshot, { text, base });
  }

  apply(prefer = null) {
    const { text, base } = this.snapshot;
    this.snapshot.submission = { snapshot: { id: newId(), text, base }, prefer, seen: this.data.number };
    this.send(this.snapshot.submission.snapshot.id);
  }

  // `ids` names the copies that the server may hold, the newest last.
  // A message to a server that is down is lost, so it is sent again, ever less often, until it is answered.
  send(id = newId(), patience = RETRY_MS) {
    clearTimeout(this.retry);
    this.retry = setTimeout(() => this.box.isConnected && this.send(newId(), 2 * patience), patience);
    this.timer = clearTimeout(this.timer);
    const { text, base, ids, submission } = this.snapshot;
    this.snapshot.ids = [...ids, id];
    this.remember();
    this.draw();
    this.post("message", {
      held: this.data.digest,
      snapshot: this.packed({ id, text, base }),
      replaces: ids,
      submission: submission && { ...submission, snapshot: this.packed(submission.snapshot) },
    });
  }

  packed({ id, text, base }) {
    const edit = difference(base ?? "", text);
    return base === this.data.text ? { id, edit } : { id, edit, base };
  }

  receive(data, post) {
    const { snapshot, data: before } = this;
    Object.assign(this, { data, post });
    let stale = before?.session !== data.session && (this.unapplied || snapshot.submission || snapshot.ids.length > 0);
    if (snapshot.submission && snapshot.submission.snapshot.id === data.answered) {
      if (data.applied === data.answered) snapshot.base = snapshot.submission.snapshot.text;
      else this.reveal = true;
      delete snapshot.submission;
    }
    if (data.kept === snapshot.ids.at(-1)) {
      snapshot.ids = [data.kept];
      clearTimeout(this.retry);
    }
    if (data.offer && data.offer.id !== snapshot.offered && data.offer.over === snapshot.text) {
      snapshot.offered = data.offer.id;
      snapshot.ids.push(data.offer.id);
      this.open(data.offer.text, data.offer.base);
      stale = this.reveal = true;
    } else if (!this.unapplied && !snapshot.submission) this.open(data.text, data.text);
    if (stale) return this.send();
    this.remember();
    this.draw();
    if (this.reveal && data.marked.length) this.gutter.reveal(data.marked[0]);
    this.reveal = false;
  }

  draw() {
    const { part, data, snapshot } = this;
    this.gutter.marked = new Set(data.marked);
    this.gutter.draw();
    part(".apply").hidden = data.conflict;
    part(".mine").hidden = part(".theirs").hidden = !data.conflict;
    part(".discard").hidden = !this.unapplied;
    part(".download").textContent = this.unapplied ? "Download this text" : "Download";
    const kept = !this.timer && data.kept === snapshot.ids.at(-1);
    const waiting = kept ? `${data.conflict ? "" : "Not applied. "}Text kept.` : "Not applied.";
    part(".state").textContent = snapshot.submission ? "Applying…" : this.unapplied ? waiting : data.state;
  }

  // The base is stored apart, as it is long and seldom changes.
  remember() {
    const { text, base, submission, ...rest } = this.snapshot;
    const edit = (one) => difference(base ?? "", one);
    const { id, text: submitted, base: from } = submission?.snapshot ?? {};
    const asked = from === base ? { ...submission, snapshot: { id, edit: edit(submitted) } } : undefined;
    try {
      if (base !== this.stored) sessionStorage.setItem(`${this.key}-base`, JSON.stringify(base));
      this.stored = base;
      sessionStorage.setItem(this.key, JSON.stringify({ ...rest, edit: edit(text), asked }));
    } catch {
      sessionStorage.removeItem(this.key); // too long for the browser to hold; the server has its copy
    }
  }

  recall() {
    const stored = JSON.parse(sessionStorage.getItem(this.key));
    if (!stored) return null;
    const { edit, asked, ...rest } = stored;
    const base = JSON.parse(sessionStorage.getItem(`${this.key}-base`));
    const whole = (one) => ({ text: patched(base ?? "", one), base });
    const submission = asked && { ...asked, snapshot: { id: asked.snapshot.id, ...whole(asked.snapshot.edit) } };
    return { ...rest, ...whole(edit), submission };
  }
}

export default function ({ data: sent, parentElement, setStateValue }) {
  if (sent.text !== null) rulesSent.set(sent.digest, sent.text);
  const data = { ...sent, text: rulesSent.get(sent.digest) };
  const root = parentElement.querySelector(".editor");
  root.editor ??= new Editor(root, data);
  root.editor.receive(data, setStateValue);
}
