// One turn at a time, in two boxes that are never replaced, so no key is lost between turns. Labels are sent again
// until the server has answered them. The other half is ui/rules/label_panel.py.

const RETRY_MS = 3000;
const CHOICES = 4;
const SIGNS = /[(),=+]/;

const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(3)), (n) => n.toString(16)).join("");
const folded = (text) => text.trim().toLowerCase();
const namesIn = (text) => text.split(SIGNS).map((name) => name.trim());

class Labeller {
  constructor(root) {
    this.part = (selector) => root.querySelector(selector);
    [this.said, this.meant, this.audio] = [".said", ".meant", "audio"].map(this.part);
    this.unanswered = [];
    this.passed = []; // the cards that Back returns to
    this.refused = [];
    this.recent = []; // meanings, the last first
    this.card = null;
    root.onkeydown = (event) => this.press(event);
    this.meant.oninput = () => this.typed();
    for (const name of ["accept", "back", "skip"]) this.part(`.${name}`).onclick = () => this[name]();
    window.onbeforeunload = (event) => {
      if (root.isConnected && this.unanswered.length) event.preventDefault();
    };
    const retry = setInterval(() => {
      if (!root.isConnected) clearInterval(retry);
      else if (this.unanswered.length) this.send();
    }, RETRY_MS);
  }

  receive(data, setStateValue) {
    const isFirst = !this.data;
    [this.data, this.setStateValue] = [data, setStateValue];
    for (const { id, card } of this.unanswered) {
      if (data.answered[id]) this.refused.push({ ...card, fault: data.answered[id] });
    }
    this.unanswered = this.unanswered.filter(({ id }) => !(id in data.answered));
    const sent = (key) => data.cards.find((card) => card.key === key);
    const isOpened = data.opened && data.opened !== sessionStorage.getItem("cnviz-label-opened");
    sessionStorage.setItem("cnviz-label-opened", data.opened);
    const fresh = this.card && sent(this.card.key);
    if (isOpened && sent(data.at)) this.show(sent(data.at));
    else if (!this.card) {
      const next = this.next();
      if (next) this.show(next, !isFirst || !this.isTabbing());
    } else if (fresh && !fresh.labelled && !this.card.labelled && fresh.aside !== this.card.aside) this.show(fresh);
    this.draw();
  }

  // Arrow keys that walk along the page's tabs must not lose their place.
  isTabbing() {
    return document.activeElement?.matches("[role=tab]:focus-visible");
  }

  send() {
    const labels = this.unanswered.map(({ card, ...label }) => label);
    this.setStateValue("message", { labels, at: this.card?.key ?? "", opened: this.data.opened, sent: newId() });
  }

  next() {
    if (this.refused.length) return this.refused.shift();
    const { cards } = this.data;
    const at = cards.findIndex(({ key }) => key === this.card?.key);
    const isWaiting = ({ key, labelled }) => !labelled && !this.unanswered.some((label) => label.key === key);
    return [...cards.slice(at + 1), ...cards.slice(0, at + 1)].find(isWaiting) ?? null;
  }

  show(card, focus = true) {
    this.card = card;
    this.playing = null;
    this.audio.pause();
    this.said.value = card?.said ?? "";
    this.meant.value = card?.meant ?? "";
    this.send();
    this.typed("", card?.fault);
    if (card && focus) this.meant.focus({ preventScroll: true });
    if (focus) this.meant.select();
  }

  accept() {
    const { card } = this;
    if (!card) return;
    const [said, meant] = [this.said.value.trim(), this.meant.value.trim()];
    if (!meant && said === card.said) {
      this.meant.focus();
      return this.typed("", `Type what was meant, or ${this.data.nothing} if it should be rejected.`);
    }
    if (meant !== card.meant && meant.split("(").length !== meant.split(")").length) {
      return this.typed(meant, "The brackets do not match.");
    }
    const guessed = card.guessed.filter((name) => (name === "words" ? said === card.said : meant === card.meant));
    const given = { ...card, said, meant, guessed, labelled: true, fault: "" };
    this.unanswered.push({ id: newId(), key: card.key, said, meant, guessed, card: given });
    const others = this.recent.filter((one) => one !== meant && !(card.labelled && one === card.meant));
    if (meant) this.recent = [meant, ...others].slice(0, CHOICES);
    this.last = given;
    this.passed.push(given);
    this.show(this.next());
  }

  skip() {
    if (!this.card) return;
    this.passed.push(this.card);
    this.show(this.next());
  }

  back() {
    if (this.passed.length) this.show(this.passed.pop());
  }

  press(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const inMeant = event.target === this.meant;
    const completes = inMeant && !event.shiftKey && this.query && this.choices.length && this.chosen < 0;
    const action = {
      Enter: event.target.matches("input") && (() => event.repeat || this.accept()),
      PageDown: () => this.skip(),
      PageUp: () => this.back(),
      Escape: () => this.play(),
      ArrowDown: inMeant && (() => this.choose(this.chosen + 1)),
      ArrowUp: inMeant && (() => this.choose(this.chosen - 1)),
      Tab: completes && (() => this.choose(0)),
    }[event.key];
    event.stopPropagation(); // the page's own one-letter shortcuts cannot tell that this is a text box
    if (!action) return;
    event.preventDefault();
    action();
  }

  // Whole meanings that hold what was typed, and then what was typed with its last name completed.
  typed(query = this.meant.value, fault = "") {
    const { meanings, names } = this.data;
    const [whole, last] = [folded(query), namesIn(query).at(-1)];
    const holding = [...this.recent, ...meanings].filter((one) => folded(one).includes(whole));
    const starting = holding.filter((one) => folded(one).startsWith(whole));
    const stem = query.trimEnd().slice(0, -last.length);
    const ends = last ? names.filter((name) => folded(name).startsWith(folded(last))) : [];
    const all = new Set([...starting, ...holding, ...ends.map((name) => stem + name)]);
    this.choices = [...all].filter((one) => one !== query).slice(0, CHOICES);
    Object.assign(this, { query, fault, chosen: -1, own: this.meant.value });
    this.draw();
  }

  choose(n) {
    this.chosen = Math.max(-1, Math.min(n, this.choices.length - 1));
    this.meant.value = this.choices[this.chosen] ?? this.own;
    this.fault = "";
    this.meant.focus();
    this.draw();
  }

  play() {
    if (this.audio.hidden) return;
    this.audio.currentTime = 0;
    this.audio.play().catch(() => {}); // a browser may want a key or a click first
  }

  // A name that is still being typed is not yet new.
  unseen() {
    const { names, nothing } = this.data;
    const known = [...names, ...[...this.recent, this.card.meant, nothing].flatMap(namesIn)].map(folded);
    const isKnown = (name, n, all) =>
      known.some((one) => (n === all.length - 1 ? one.startsWith(folded(name)) : one === folded(name)));
    return namesIn(this.meant.value).filter((name, n, all) => name && !isKnown(name, n, all));
  }

  draw() {
    const { part, data, card, last } = this;
    const waiting = new Set(data.cards.filter(({ labelled }) => !labelled).map(({ key }) => key));
    const left = data.left - this.unanswered.filter(({ key, meant }) => meant && waiting.delete(key)).length;
    part(".left").textContent = `${left.toLocaleString("en")} of ${data.total.toLocaleString("en")} left to label`;
    Object.assign(part("progress"), { max: data.total || 1, value: data.total - left });
    part(".turn").hidden = part(".accept").hidden = part(".skip").hidden = part(".keys").hidden = !card;
    part(".finished").hidden = Boolean(card) || left > 0;
    part(".back").disabled = !this.passed.length;
    part(".back").hidden = !card && !this.passed.length;
    const [refused] = this.refused;
    const saved = last && `${this.unanswered.length ? "Saving" : "Saved"} ${last.key}: ${last.meant || last.said}`;
    part(".saved").textContent = refused ? "" : (saved ?? "");
    const slips = last && !this.unanswered.length && data.slips ? `· Never seen before: ${data.slips}` : "";
    part(".slips").textContent = refused ? `${refused.key} was not saved, and comes next. ${refused.fault}` : slips;
    if (card) this.drawTurn();
  }

  drawTurn() {
    const { part, data, card } = this;
    part(".key").textContent = card.key;
    const guess = card.guessed.includes("meaning") && "the meaning is the rules' guess";
    const about = [card.prompt && `after ${card.prompt}`, card.aside ? "set aside, so no meaning is guessed" : guess];
    part(".about").textContent = about.map((one) => (one ? `· ${one} ` : "")).join("");
    this.meant.placeholder = `Such as Book(people=2), or ${data.nothing} if it should be rejected`;
    const unseen = this.unseen();
    part(".note").textContent = this.fault || (unseen.length ? `Never seen before: ${unseen.join(", ")}` : "");
    const options = this.choices.map((text, n) => {
      const option = Object.assign(document.createElement("div"), { textContent: text, role: "option" });
      option.ariaSelected = n === this.chosen;
      option.onmousedown = (event) => {
        event.preventDefault();
        this.choose(n);
      };
      return option;
    });
    part(".choices").replaceChildren(...options);
    this.meant.ariaExpanded = options.length > 0;
    const sound = data.sounds[card.key];
    this.audio.hidden = !sound;
    part(".keys").textContent = `↓ reuses a meaning · Tab completes${sound ? " · Esc plays again" : ""}`;
    if (sound && this.playing !== sound) {
      this.playing = sound;
      this.audio.src = `.${sound}`;
      this.play();
    }
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".labeller");
  root.labeller ??= new Labeller(root);
  root.labeller.receive(data, setStateValue);
}
