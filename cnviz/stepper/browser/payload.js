// Unpack what cnviz/stepper/board.py packed, and the few helpers that every other file uses.

const ARRAYS = { int8: Int8Array, int16: Int16Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };

export function unpack(bytes) {
  const buffer = new Uint8Array(bytes).buffer; // a copy, so that the columns are aligned
  const length = new DataView(buffer).getUint32(0, true);
  const data = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length)));
  const array = ([type, at, count]) => new ARRAYS[type](buffer, 8 + length + at, count);
  for (const [name, places] of Object.entries(data.columns)) {
    const [values, numbers] = places.map(array);
    data[name] = numbers ? {} : values; // some rows of a column can only be looked up
    numbers?.forEach((number, i) => {
      data[name][number] = values[i];
    });
  }
  return data;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: XML forbids them, so they become spaces
export const esc = (text) => String(text).replace(/[&<>"\x00-\x1f]/g, (c) => (c < " " ? " " : `&#${c.charCodeAt(0)};`));
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const whole = (number) => Math.round(number).toLocaleString("en");
export const plural = (number, one, many = `${one}s`) => `${whole(number)} ${number === 1 ? one : many}`;
const NUDGE = 1 + 2e-7; // a half rounds up, even if 32 bits hold it as slightly less
export const short = (p) => (p >= 0.995 ? "1.0" : p >= 0.005 ? (p * NUDGE).toFixed(2).slice(1) : "&lt;.01");

export function exact(p) {
  if (p >= 0.001 || p <= 0) return (p * NUDGE).toFixed(3);
  return p >= 1e-6 ? String(+p.toPrecision(2)) : weight(Math.log(p));
}

export const times = (ratio) => `${ratio >= 1e4 ? "over 10,000" : ratio < 10 ? ratio.toFixed(1) : whole(ratio)} times`;

// A weight, given as its natural log. Those of a real lattice are too small for a number to hold.
export function weight(log) {
  const tens = log / Math.LN10;
  if (tens > -3.001 && tens < 4) return String(+Math.exp(log).toPrecision(3));
  const [digits, carry] = (10 ** (tens - Math.floor(tens))).toExponential(2).split("e");
  const power = String(Math.floor(tens) + +carry).replace(/./g, (c) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[c] ?? "⁻");
  return `${+digits}·10${power}`;
}

// How many of the sorted values are below a value.
export function below(values, value) {
  let low = 0;
  for (let high = values.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (values[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function download(blob, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 1000);
}
