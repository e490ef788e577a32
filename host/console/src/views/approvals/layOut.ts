const PART = /"(?:[^"\\]|\\.)*"?|\{\}|\[\]|[{}[\],:]/g;
/** What takes up no room or reorders its neighbours, and so could make a call look like another. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const MAX_INDENT = 12;

const escaped = (text: string) =>
  text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Indents JSON as text. Parsing it would round long numbers and drop repeated names. */
export function layOut(json: string): string {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(Math.max(depth, 0), MAX_INDENT))}`;
  return json.replace(PART, (part) => {
    if (part === "{" || part === "[") depth++;
    if (part === "}" || part === "]") depth--;
    if (part === "{" || part === "[" || part === ",") return part + newLine();
    if (part === "}" || part === "]") return newLine() + part;
    return part === ":" ? ": " : part.replace(UNSEEN, escaped);
  });
}
