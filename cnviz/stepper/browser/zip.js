// A zip of uncompressed files (PKWARE's APPNOTE, section 4.3), given as pairs of an ASCII name and bytes.

const CRC = Uint32Array.from({ length: 256 }, (_, byte) => {
  let value = byte;
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

const crc32 = (bytes) => ~bytes.reduce((sum, byte) => CRC[(sum ^ byte) & 255] ^ (sum >>> 8), -1);
const two = (number) => [number & 255, (number >>> 8) & 255];
const four = (number) => [...two(number), ...two(number >>> 16)];
const record = (...fields) => Uint8Array.from(fields.flat());

export function zip(files) {
  const now = new Date();
  const time = (now.getHours() << 11) | (now.getMinutes() << 5);
  const date = ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  const [body, directory] = [[], []];
  let [offset, listed] = [0, 0];
  for (const [text, bytes] of files) {
    const name = [...new TextEncoder().encode(text)];
    const [version, flags, method, size] = [two(10), two(0), two(0), four(bytes.length)];
    const stamp = [two(time), two(date), four(crc32(bytes))].flat();
    const shared = [version, flags, method, stamp, size, size, two(name.length), two(0)].flat();
    const local = record(four(0x04034b50), shared, name);
    const central = record(four(0x02014b50), version, shared, Array(10).fill(0), four(offset), name);
    body.push(local, bytes);
    directory.push(central);
    offset += local.length + bytes.length;
    listed += central.length;
  }
  const end = record(
    four(0x06054b50),
    four(0),
    two(files.length),
    two(files.length),
    four(listed),
    four(offset),
    two(0),
  );
  return new Blob([...body, ...directory, end], { type: "application/zip" });
}
