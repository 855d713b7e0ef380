// A component that shows nothing, and hands the browser one file to save.

import { download } from "./payload.js";

const saved = new Set();

export default function ({ data, key }) {
  if (!saved.has(key)) download(new Blob([data.text], { type: data.type }), data.name);
  saved.add(key);
}
