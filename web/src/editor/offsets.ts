// The API counts UTF-8 bytes, and the editor UTF-16 units.

export const bytesBefore = (text: string, index: number): number =>
  new TextEncoder().encode(text.slice(0, index)).length;

export function indexFinder(text: string): (byte: number) => number {
  const bytes = new TextEncoder().encode(text);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return (byte) => (bytes.length === text.length ? byte : decoder.decode(bytes.subarray(0, byte)).length);
}
