/** The part of `assemble` that joins a finding to the message that it cites. */

import type { DateTime } from "luxon";

import { best, distinct } from "../lists.ts";
import type { Message, Task } from "../sources/records.ts";
import { wordsOf } from "../text.ts";
import { couldMean } from "./due.ts";
import type { Evidence } from "./evidence.ts";
import type { Finding } from "./findings.ts";
import type { Item } from "./index.ts";
import * as items from "./items.ts";
import * as matching from "./matching.ts";

const MISTAKEN = "the model gave this another sender or subject, so its words may be about other mail";

export class Mail {
  readonly tasks: Map<string, Task>;
  private readonly messages: Map<string, Message>;
  private readonly read: Message[];
  private readonly senders: Set<string>;
  private readonly day: DateTime;

  constructor({ inbox, tasks, day }: Evidence) {
    this.tasks = new Map(tasks.holds.map((task) => [task.id, task]));
    this.messages = new Map(inbox.holds.map((message) => [message.id, message]));
    this.read = inbox.read.filter(({ id }) => this.messages.has(id));
    this.senders = new Set(inbox.holds.map((message) => wordsOf(items.senderOf(message)).join(" ")));
    this.day = day;
  }

  /** The ids that a finding cites and that no source has. */
  invented({ ids }: Finding): string[] {
    return ids.filter((id) => !this.messages.has(id) && !this.tasks.has(id));
  }

  requests(findings: Finding[]): Item[] {
    return distinct(oneEach(findings).flatMap((finding) => this.request(finding)));
  }

  deadlines(findings: Finding[]): Item[] {
    return distinct(oneEach(findings).flatMap((finding) => this.deadline(finding)));
  }

  private request(finding: Finding): Item[] {
    const [cited, invented] = [this.about(finding), this.invented(finding)];
    const listed = cited
      .filter(({ message }) => !message.answered) // whatever a model made of it
      .map(({ message, words, warning }) => ({
        ...items.forRequest(message, words, finding.reply),
        warning,
      }));
    if (cited.length && !invented.length) return listed;
    const { claim, words, reply } = finding;
    const said = claim ? `${claim.sender}, “${claim.subject}”: ${words}` : words;
    return [...listed, items.unsourced(items.withReply(said, reply), invented)];
  }

  private deadline(finding: Finding): Item[] {
    const [{ due, ids }, invented] = [finding, this.invented(finding)];
    const fromMail = this.about(finding).map(({ message, words, warning }) => ({
      ...items.forDeadline(message, words, due),
      warning: warning ?? doubtAbout(due, message),
    }));
    const fromTasks = ids
      .flatMap((id) => (this.messages.has(id) ? [] : (this.tasks.get(id) ?? [])))
      .map((task) => items.forTask(task, this.day))
      .map((item) => ({ ...item, text: items.withDate(item.subject!, item.due) }));
    const listed = [...fromMail, ...fromTasks];
    if (listed.length && !invented.length) return listed;
    return [...listed, { ...items.unsourced(items.withDate(finding.words, due), invented), due }];
  }

  /** Each message that the finding cites, with the model's words on it and any reason to doubt them. */
  private about({ words, ids, claim }: Finding): { message: Message; words: string; warning?: string }[] {
    const named = ids.length
      ? ids.map((id) => this.messages.get(id))
      : [matching.messageNamed(words, this.read)];
    const cited = named.filter((message) => !!message);
    const readings = cited.map((message) =>
      claim
        ? { words, mistaken: matching.mistaken(message, claim) }
        : matching.unlabel(words, message, this.senders),
    );
    const reading = best(readings, ({ mistaken, words }) => [!mistaken, -words.length]);
    if (!reading) return [];
    return cited.map((message) => {
      const unread = this.read.includes(message) ? undefined : "no model read this message";
      return { message, words: reading.words, warning: reading.mistaken ? MISTAKEN : unread };
    });
  }
}

function doubtAbout(due: string | undefined, { subject, body }: Message): string | undefined {
  if (!due) return "the model gave no clear date";
  if (!couldMean(`${subject} ${body}`, due)) return "the message does not give this date";
}

/** A message that has a line of its own is not listed again where another line cites it in passing. */
function oneEach(findings: Finding[]): Finding[] {
  const alone = new Set(
    findings.filter(({ ids }) => ids.length === 1).map(({ ids, due }) => `${due} ${ids[0]}`),
  );
  return findings.map((finding) => {
    const others = finding.ids.filter((id) => !alone.has(`${finding.due} ${id}`));
    return others.length ? { ...finding, ids: others } : finding;
  });
}
