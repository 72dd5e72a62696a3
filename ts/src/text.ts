/** Text from mail or from a model stays text, wherever it is shown. */

// Control characters, the marks that reorder a line, and halves of a surrogate pair.
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\p{Surrogate}]/gu;
const SPACE = /[\p{White_Space}\x1c-\x1f]+/u;
const MARKUP = /[\\`*[\]<>~|$]|&(?=#?[\p{L}\p{N}_]+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]|#$/gu;
const LIST_NUMBER = /^(\d+)([.)])(?=\s|$)/;

/** Spell out whatever a terminal would obey instead of showing. */
export function visible(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, (found) => {
    if (found === "\r") return "\\r";
    return found > "\xff" ? `\\u${hex(found, 4)}` : `\\x${hex(found, 2)}`;
  });
}

export function oneLine(text: string): string {
  return visible(text.split(SPACE).filter(Boolean).join(" "));
}

/** One line that a Markdown renderer shows letter for letter. */
export function asMarkdown(text: string): string {
  return oneLine(text).replace(MARKUP, "\\$&").replace(LIST_NUMBER, "$1\\$2");
}

/** JSON that is safe to print: all of it is ASCII. */
export function asJsonText(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(/[^\n -~]/g, (found) => `\\u${hex(found, 4)}`);
}

export function grouped(number: number): string {
  return number.toLocaleString("en");
}

export function count(number: number, noun: string): string {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function hex(character: string, digits: number): string {
  return character.charCodeAt(0).toString(16).padStart(digits, "0");
}
