// Shows HTML made by cnviz/figures, and reports the data-click of whatever is clicked.

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".cn-clicks");
  root.innerHTML = data.html;
  root.onclick = (event) => {
    const button = event.target.closest("[data-click]");
    if (button) setTriggerValue("clicked", button.dataset.click);
  };
}
