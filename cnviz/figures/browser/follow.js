// A Streamlit slider tells the server only when it is let go. Watching its thumb lets a component show, during the
// drag, the result that Python has already worked out for that value.

export function follow({ key, value }, show) {
  const thumb = () => document.querySelector(`[class*="st-key-${key}"] input[type=range]`);
  const sent = value ?? Infinity;
  const read = () => {
    const text = thumb()?.getAttribute("aria-valuetext");
    const shown = text === "off" ? Infinity : parseFloat(text) / (text?.endsWith("%") ? 100 : 1);
    return Math.abs(shown - sent) > 0.00501 ? shown : sent; // the slider rounds a value that came from elsewhere
  };
  const observer = new MutationObserver(() => show(read()));
  observer.observe(document.body, { subtree: true, attributeFilter: ["aria-valuetext"] });
  show(read());
  return () => observer.disconnect();
}
