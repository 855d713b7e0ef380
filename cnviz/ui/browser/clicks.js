// Shows HTML made by cnviz/figures, and reports the data-click of whatever is clicked.
// A button with data-ticked counts the ticked boxes, and its click is followed by their values.
// A box with data-ticks ticks those that have these values.
// An axis is a slider and its frames (figures.markup.Frame): the one that the slider's value falls in is shown.

import { follow } from "../../figures/browser/follow.js";

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".cn-clicks");
  const fill = (element, html) => {
    if (element.html !== html) element.innerHTML = element.html = html;
  };
  if (root.moved) root.html = null;
  root.moved = false;
  fill(root, data.html);
  const boxes = [...root.querySelectorAll("[type=checkbox]:not([data-ticks])")];
  const ticked = () => boxes.filter((box) => box.checked).map((box) => box.value);
  root.onchange = (event) => {
    const [all, button] = ["[data-ticks]", "[data-ticked]"].map((selector) => root.querySelector(selector));
    if (all) {
      const its = boxes.filter((box) => all.dataset.ticks.split(" ").includes(box.value));
      if (event?.target === all) for (const box of all.checked ? its : boxes) box.checked = all.checked;
      all.checked = its.every((box) => box.checked);
    }
    if (button) {
      button.dataset.ticked = ticked().length;
      button.disabled = !ticked().length;
    }
  };
  root.onchange();
  root.onclick = (event) => {
    const button = event.target.closest("[data-click]");
    if (button)
      setTriggerValue("clicked", [button.dataset.click, ...(button.dataset.ticked ? ticked() : [])].join(" "));
  };
  root.stop?.();
  const show = ({ frames }, value) => {
    const at = frames.findIndex(([upTo]) => value <= (upTo ?? Infinity));
    for (const [selector, html] of Object.entries(frames.at(at)[1])) fill(root.querySelector(selector), html);
    for (const [i, band] of root.querySelectorAll(".cn-band").entries()) band.classList.toggle("cn-current", i === at);
  };
  // Each axis's frames hold the other sliders where the server had them, so only one that moves may draw.
  const stops = (data.axes ?? []).map((axis, i) => {
    let shown = i === 0 ? undefined : (axis.slider.value ?? Infinity);
    return follow(axis.slider, (value) => {
      if (value === shown) return;
      root.moved ||= shown !== undefined;
      shown = value;
      show(axis, value);
    });
  });
  root.stop = () => {
    for (const stop of stops) stop();
  };
  return root.stop;
}
