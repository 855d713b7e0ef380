// The shared time axis. Each cell gets its least width, and what room is left is shared out by duration.

import { below, clamp } from "./payload.js";

export const MARGIN = 12;

export const leastWidth = (data) => data.width.reduce((sum, width) => sum + width, 2 * MARGIN);

export function makeAxis(data, room, zoom) {
  const { edges, width } = data;
  const cells = width.length;
  const duration = edges[cells] - edges[0];
  const spare = Math.max(room - leastWidth(data), 0);
  const tight = Math.min((room - 2 * MARGIN) / (leastWidth(data) - 2 * MARGIN), 1);
  const squeeze = tight > (data.mode === "lattice" ? 0.7 : 0.85) ? tight : 1; // a little, where that saves panning
  const at = new Float64Array(cells + 1).fill(MARGIN);
  for (let k = 0; k < cells; k++) {
    const share = duration > 0 ? (edges[k + 1] - edges[k]) / duration : 1 / cells;
    at[k + 1] = at[k] + zoom * (squeeze * width[k] + spare * share);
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
