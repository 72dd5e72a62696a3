/** A reply that stops in mid-text is taken up again, and its pieces are one answer. */

export const MOST = 3; // times that one reply is taken up again
export const GO_ON = "Your reply was cut off. Go on from exactly where it stopped, and repeat nothing.";

export function isCut(stopReason: string | null): boolean {
  return stopReason === "max_tokens" || stopReason === "pause_turn";
}

/** A cut may fall inside a word. But a piece that opens with a heading or a bullet opens a line. */
export function joined(text: string, more: string): string {
  const opensLine = /^(?:#+|[-*•]) /.test(more) && /[^\s#*]$/.test(text);
  return opensLine ? `${text}\n${more}` : text + more;
}
