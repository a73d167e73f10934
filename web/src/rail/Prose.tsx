/** A model's words as text. Backticks are the only markup that it knows, so a reply can hold no link or image. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece));
}
