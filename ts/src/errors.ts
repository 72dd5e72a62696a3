/** Failures that a person can act on. Each message names the cause and the next step. */

/** The command line prints the message, with no stack trace, and exits with `exitCode`. */
export class DayflowError extends Error {
  exitCode = 1;
}

/** A wrong option or an unreadable file, found before anything is spent. */
export class UsageError extends DayflowError {
  override exitCode = 2;
}

/** A tool cannot do as asked. A model gets the code and the message in place of a result. */
export class ToolError extends DayflowError {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
