/** Text from mail or from a model stays text, wherever it is shown. */

// Control characters, the marks that break or reorder a line, and halves of a surrogate pair.
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\p{Surrogate}]/u;
// Tags are an invisible copy of ASCII, which a model can read. Three flags are their one honest use.
const TAGS = /(\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f})|[\u{e0000}-\u{e007f}]/u;
// Emoji and many scripts need a joiner or a selector here and there. A long run of them is a message.
const UNSEEN = /(?:[\u200b-\u200f\u2060-\u2064\ufeff]|[\ufe00-\ufe0f]|[\u{e0100}-\u{e01ef}]){6,}/u;
const UNPRINTABLE = new RegExp(`${CONTROLS.source}|${TAGS.source}|${UNSEEN.source}`, "gu");
const SPACE = /[\p{White_Space}\x1c-\x1f]+/u;
// Many viewers make a link of a bare address, backslashes or not. None does so inside a code span.
const WORD = String.raw`\p{L}\p{N}_`;
const PART = `[${WORD}.+%/:@?=&#~-]`;
const LINKED = String.raw`//[${WORD}]|[wW]{3}\.|@[${WORD}-]+\.[${WORD}]`;
const ADDRESS = `(?<!${PART})(?=${PART}*?(?:${LINKED}))${PART}*[${WORD}/]`;
const SIGNS = /[\\`*[\]<>~|$]|&(?=#?[\p{L}\p{N}_]+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]|#$/u;
const MARKUP = new RegExp(`(${ADDRESS})|${SIGNS.source}`, "gu");
const LIST_NUMBER = /^(\d+)([.)])(?=\s|$)/;

/** Spell out whatever a terminal would obey or hide instead of showing. */
export function visible(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(UNPRINTABLE, (found, flag?: string) => flag ?? found.replace(/./gsu, spelt));
}

function spelt(character: string): string {
  if (character === "\r") return "\\r";
  if (character.length > 1) return `\\U${hex(character, 8)}`;
  return character > "\xff" ? `\\u${hex(character, 4)}` : `\\x${hex(character, 2)}`;
}

export function oneLine(text: string): string {
  return visible(squeezed(text));
}

/** With one space between words, and none around them. */
export function squeezed(text: string): string {
  return text.split(SPACE).filter(Boolean).join(" ");
}

/** For comparing what two texts say: their words in lower case, without the punctuation. */
export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function trimStart(text: string, marks: string): string {
  let start = 0;
  while (start < text.length && marks.includes(text.charAt(start))) start++;
  return text.slice(start);
}

export function trimEnd(text: string, marks: string): string {
  let end = text.length;
  while (end > 0 && marks.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

/** One line that a Markdown renderer shows letter for letter. */
export function asMarkdown(text: string): string {
  return oneLine(text)
    .replace(MARKUP, (found, address?: string) => (address ? `\`${found}\`` : `\\${found}`))
    .replace(LIST_NUMBER, "$1\\$2");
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
  return (character.codePointAt(0) ?? 0).toString(16).padStart(digits, "0");
}
