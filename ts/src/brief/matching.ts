/** Which event, task or message a model's words are about, when it gives no id or may have the wrong one. */

import { best } from "../lists.ts";
import type { Event, Message, Task } from "../sources/records.ts";
import { MAX_FIELD, short } from "../sources/views.ts";
import { wordsOf } from "../text.ts";
import type { Claim } from "./findings.ts";
import { mailbox, senderOf, subjectOf } from "./items.ts";
import { endOf, unicode } from "./patterns.ts";

const { raw } = String;
const PREFIXES = ["re", "fw", "fwd"]; // which a model may leave off a subject
const PLACEHOLDERS = ["sender", "subject"]; // copied from the template, so they claim nothing
const DOMAINS = /@\S+/g; // colleagues share one, so it tells no two of them apart
const CLASH = unicode(/\b(?:clash|overlap|conflict)/i);
const CLOCK = unicode(/\b(\d\d?)(?=:\d\d| ?[ap]m)(?::(\d\d))? ?([ap]m)?/i);
const FIELD_NAME = raw`(?:(?:from|sender|subject|about|ask|asks|request|gist|what)\b:?\s*)`;
const FIELD_LABEL = unicode(raw`^(?=\w+:)${FIELD_NAME}`, "i");
// Sender, “Subject”: before the words of a request, and in brackets after those of a deadline.
const CLAIM = raw`(?<sender>[^“":]{1,80}?)\s*[,—–-]\s*[“"](?<subject>.*?)[”"]`;
const CLAIM_BEFORE = unicode(raw`^${CLAIM}\s*(?:[:—–-]\s*|$)`);
const CLAIM_AFTER = unicode(raw`\s*\((?=[^(]*[“"])${CLAIM}\)\.?$`);
const ALL_PUNCTUATION = raw`\W*(?!\W)`;
const SET_APART = raw`(?:\W*?(?:[:,|—–]|\s-)\s+|\W*?[”">)]\.?\s*|[?!]*\s+(?=[(<“"]|subject:|ask:)|\W*$)`;

/** By title. An event that starts at the time given needs only half of its title. */
export function bestMatch<T extends Event | Task>(
  words: string,
  candidates: T[],
  taken: Set<T>,
): T | undefined {
  function within(text: string): T | undefined {
    const [said, time] = [wordsOf(text), firstTime(text)];
    const fits = candidates.flatMap((one) => {
      const title = [...new Set(wordsOf(short(one.title)))];
      const onTime = "start" in one && time === (one.allDay ? undefined : one.start.toFormat("H:mm"));
      const respelt = onTime && said.join("").includes(wordsOf(one.title).join("")); // stand-up, or standup
      const shared = respelt ? title.length : title.filter((word) => said.includes(word)).length;
      const share = respelt ? 1 : shared / title.length;
      return share >= (onTime ? 0.5 : 0.75)
        ? { one, rank: [share === 1, onTime, shared, !taken.has(one)] }
        : [];
    });
    return best(fits, ({ rank }) => rank)?.one;
  }
  return within(words.split(CLASH)[0]!) ?? within(words); // a line also names the events that it clashes with
}

function firstTime(text: string): string | undefined {
  const [, hour, minute = "00", half] = CLOCK.exec(text.toLowerCase()) ?? [];
  if (hour) return `${half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : Number(hour)}:${minute}`;
}

/** The one message whose sender and subject are both in these words. */
export function messageNamed(words: string, messages: Message[]): Message | undefined {
  const said = new Set(wordsOf(words));
  const named = messages.filter((message) => {
    const subject = wordsOf(subjectOf(message)).filter((word) => !PREFIXES.includes(word));
    const firstName = wordsOf(senderOf(message)).slice(0, 1);
    return subject.length && [...subject, ...firstName].every((word) => said.has(word));
  });
  return named.length === 1 ? named[0] : undefined;
}

export interface Unlabelled {
  words: string; // without the sender and the subject, which code supplies
  mistaken: boolean; // the model gave a sender or a subject that is not this message's
}

/** `senders` are the names in the inbox, in lower case. */
export function unlabel(words: string, message: Message, senders: Set<string>): Unlabelled {
  const [sender, subject] = [phrase(senderOf(message)), phrase(subjectOf(message))];
  const claims = ({ groups }: RegExpExecArray) => mistaken(message, groups as unknown as Claim);

  const own = unicode(raw`\s*\(\W*${sender}\W*${subject}\W*\)\.?$`, "i").exec(words);
  if (own) return { words: words.slice(0, own.index), mistaken: false };
  const after = CLAIM_AFTER.exec(words.slice(-2 * MAX_FIELD));
  if (after) return { words: words.slice(0, -after[0].length), mistaken: claims(after) };

  const name = `(?:${sender}|${phrase(senderOf(message).split(" ")[0]!)})`;
  const { rest, unsaid } = lessLeading(words, [name, subject, phrase(mailbox(message.sender).address)]);
  const before = unsaid.includes(subject) && CLAIM_BEFORE.exec(words);
  if (before) return { words: words.slice(endOf(before)), mistaken: claims(before) };

  const ask = rest.replace(FIELD_LABEL, "");
  return { words: ask, mistaken: unsaid.includes(name) && opensWithAnother(ask, message, senders) };
}

/** A first name will do for a sender, and a paraphrase for a subject. */
export function mistaken(message: Message, { sender, subject }: Claim): boolean {
  const claimed = (text: string) =>
    [...new Set(wordsOf(text.replace(DOMAINS, "")))].filter(
      (word) => !PREFIXES.includes(word) && !PLACEHOLDERS.includes(word),
    );
  const [who, about] = [claimed(sender), claimed(subject)];
  const names = new Set(wordsOf(`${message.sender.replace(DOMAINS, "")} ${senderOf(message)}`));
  const content = new Set(wordsOf(`${subjectOf(message)} ${message.body}`));
  const rightSender = !who.length || who.some((word) => names.has(word));
  const rightSubject = 2 * about.filter((word) => content.has(word)).length >= about.length;
  return !(rightSender && rightSubject);
}

/** With the name of someone else in the inbox, whom this message never mentions. */
function opensWithAnother(words: string, { sender, subject, body }: Message, senders: Set<string>): boolean {
  const mentioned = wordsOf(`${sender} ${subject} ${body}`).join(" ");
  const openings = [3, 2].map((size) => wordsOf(words).slice(0, size).join(" "));
  return openings.some((name) => senders.has(name) && !mentioned.includes(name));
}

/** A pattern for these words, with any punctuation between them. */
function phrase(text: string): string {
  const [first, ...others] = text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const spaced = (words: string[]) => words.join(raw`[^\p{L}\p{N}]*`);
  if (!first) return "(?!)";
  const optional = others.length && PREFIXES.includes(first.toLowerCase());
  return optional ? raw`(?:${first}\W+)?${spaced(others)}` : spaced([first, ...others]);
}

/** The text without those of the phrases that open it, in any order, each set apart from what follows. */
function lessLeading(text: string, phrases: string[]): { rest: string; unsaid: string[] } {
  for (const one of phrases.toSorted()) {
    const found = unicode(
      `^${ALL_PUNCTUATION}(?:${FIELD_NAME}${ALL_PUNCTUATION})?${one}${SET_APART}`,
      "i",
    ).exec(text);
    if (found)
      return lessLeading(
        text.slice(endOf(found)),
        phrases.filter((other) => other !== one),
      );
  }
  return { rest: text, unsaid: phrases };
}
