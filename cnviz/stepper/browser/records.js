// Each kind of construction answers the stepper's questions in its own way.
// A state may bring its own `data` to draw from, its own `layers` under the lattice, and a `focus` to pan to.

import { algorithm as passAlgorithm, details as passDetails, headline as passHeadline } from "./explain.js";
import { iterations } from "./iterations.js";
import { merges } from "./merges.js";
import { stateAt as passState } from "./replay.js";
import { sums } from "./sums.js";

const passes = {
  stateAt: passState,
  headline: passHeadline,
  details: passDetails,
  algorithm: passAlgorithm,
};

// Positions below 0 come before the construction: they work out the posteriors.
const kindAt = (data, position) => (position < 0 ? sums : ({ merges, iterations }[data.record] ?? passes));
const asking = (question) => (data, state) => kindAt(data, state.position)[question](data, state);

export const stateAt = (data, position) => kindAt(data, position).stateAt(data, position);
export const headline = asking("headline");
export const details = asking("details");
export const algorithm = asking("algorithm");
