/** What the readers return. */

import type { DateTime } from "luxon";

export interface Message {
  id: string;
  sender: string;
  to: string;
  date: DateTime | null;
  subject: string;
  body: string;
  cc: string;
  answered: boolean | undefined; // undefined where the source cannot tell
}

export interface Event {
  title: string;
  start: DateTime; // in the user's zone; a midnight if the event takes all day
  end: DateTime; // exclusive
  allDay: boolean;
  location: string;
}

export interface Task {
  id: string;
  title: string;
  due: DateTime | null;
  priority: string | null;
}
