/** Mail comes in every script. To JavaScript's \w, \W and \b, though, "Zoë" ends at the "o". */

const LETTERS = String.raw`\p{L}\p{N}_`;
const WIDENED: Record<string, string> = {
  "\\w": `[${LETTERS}]`,
  "\\W": `[^${LETTERS}]`,
  "\\b": `(?:(?<=[${LETTERS}])(?![${LETTERS}])|(?<![${LETTERS}])(?=[${LETTERS}]))`,
};
const ESCAPE_OR_CLASS = /\\.|\[(?:\\.|[^\]\\])*\]/g;

/** The same pattern, with a letter of any script as a word character. Inside [], only \w is widened. */
export function unicode(pattern: RegExp | string, flags = ""): RegExp {
  if (typeof pattern !== "string") return unicode(pattern.source, pattern.flags);
  const widened = pattern.replace(
    ESCAPE_OR_CLASS,
    (found) => WIDENED[found] ?? found.replace("\\w", LETTERS),
  );
  return new RegExp(widened, `${flags}u`);
}

/** Where a match ends. */
export function endOf(found: RegExpExecArray): number {
  return found.index + found[0].length;
}
