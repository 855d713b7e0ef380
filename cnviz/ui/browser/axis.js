// The shared time axis. Each cell gets its least width, and what room is left is shared out by duration.

const MARGIN = 12;

function makeAxis(data, room, zoom) {
  const { edges, width } = data;
  const cells = width.length;
  const duration = edges[cells] - edges[0];
  const spare = Math.max(room - 2 * MARGIN - width.reduce((sum, w) => sum + w, 0), 0);
  const at = new Float64Array(cells + 1).fill(MARGIN);
  for (let k = 0; k < cells; k++) {
    const share = duration > 0 ? (edges[k + 1] - edges[k]) / duration : 1 / cells;
    at[k + 1] = at[k] + zoom * (width[k] + spare * share);
  }
  return {
    at,
    total: at[cells] + MARGIN,
    x(time) {
      const k = clamp(below(edges, time) - 1, 0, cells - 1);
      const span = edges[k + 1] - edges[k];
      return at[k] + (span > 0 ? clamp((time - edges[k]) / span, 0, 1) : 0) * (at[k + 1] - at[k]);
    },
    cellAt: (x) => clamp(below(at, x) - 1, 0, cells - 1),
  };
}
