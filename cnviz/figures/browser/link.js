// Import modules that came as text: pairs of a name and its source, each after those that it imports, the entry last.

export function link(sources) {
  const addresses = new Map();
  for (const [name, source] of sources) {
    const text = source.replace(/from "\.[\w./]*\/([\w.]+)"/g, (_, imported) => `from "${addresses.get(imported)}"`);
    addresses.set(name, URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
  }
  return import([...addresses.values()].at(-1));
}
