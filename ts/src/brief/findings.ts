/** What an engine found: which things matter, as what, and in which words. None of it is checked yet. */

import type { Title } from "./index.ts";

/** A sender and a subject, as a model gave them. */
export interface Claim {
  sender: string;
  subject: string;
}

export interface Finding {
  words: string;
  ids: string[]; // as cited, so they may not exist
  reply?: string; // suggested, for a request
  due?: string; // YYYY-MM-DD, for a deadline
  claim?: Claim; // if the model gave one apart from its words
}

export interface MailFindings {
  requests: Finding[];
  deadlines: Finding[];
}

export interface Findings extends MailFindings {
  events: Finding[];
  tasks: Finding[];
  headline: string;
  asides: string[]; // whatever else the model said
  leftOut: Title[]; // sections that it did not answer, which is not the same as "none"
  reported?: MailFindings; // by whoever read the mail, if the writer had it at second hand
}
