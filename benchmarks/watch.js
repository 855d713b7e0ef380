// Times from the next input event until a frame is painted in which an element has changed, or holds some text.
([selector, wanted]) => {
  const hosts = () => [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")];
  const find = () => [document, ...hosts().map((host) => host.shadowRoot)].map((root) => root?.querySelector(selector)).find(Boolean);
  const read = (found = find()) => (found ? found.textContent + found.dataset.position : null);
  const before = read();
  let began;
  for (const type of ["keydown", "click", "change"]) {
    addEventListener(type, (event) => (began ??= event.timeStamp), { capture: true, once: true });
  }
  window.painted = new Promise((resolve) => {
    const look = () => {
      const now = began && read();
      if (now && (wanted ? now.includes(wanted) : now !== before)) setTimeout(() => resolve(performance.now() - began));
      else requestAnimationFrame(look);
    };
    look();
  });
}
