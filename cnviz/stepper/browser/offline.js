// The board in a file of its own. It stands in for Streamlit, and keeps the position in the address.

import mount from "./board.js";

const data = Uint8Array.from(atob(document.getElementById("payload").textContent), (letter) => letter.charCodeAt(0));
const theme = document.documentElement.classList;
theme.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);

mount({
  data,
  parentElement: document.querySelector("main"),
  setStateValue: (_, at) => history.replaceState(null, "", `#step=${at.step}`),
  setTriggerValue() {},
});
const { board } = document.querySelector(".board");

function followAddress() {
  const step = /^#step=(-?\d+)$/.exec(location.hash)?.[1];
  const ends = board.player.stops?.step;
  if (step && ends) board.player.seek(Math.max(ends[0], Math.min(+step, ends.at(-1))));
}
followAddress();
addEventListener("hashchange", followAddress);

document.getElementById("theme").onclick = ({ target }) => {
  theme.toggle("dark");
  target.blur();
  board.draw();
};
