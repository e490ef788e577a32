/** Sets `--tone` (text and lines) and `--tone-soft` (a ground for them), as the attribute `data-tone`. */
export type Tone = "neutral" | "accent" | "success" | "warning" | "danger" | "info" | "violet" | "teal" | "pink";

const FOR_NAMES: Tone[] = ["accent", "success", "warning", "info", "violet", "teal", "pink"];

/** The same name always has the same colour. */
export function toneOf(name: string): Tone {
  const hash = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 1_000_003, 0);
  return FOR_NAMES[hash % FOR_NAMES.length] ?? "neutral";
}
