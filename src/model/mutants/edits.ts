import type { Edit, Mutant, Wrap } from "../../../protocol/mutants.ts";

/** The edits do not overlap, and the wraps nest. Of those that begin at one place, the earlier in its list is the outer. */
export function edited(text: string, edits: readonly Edit[], wraps: readonly Wrap[] = []): string {
  const pieces = [
    ...wraps.map(({ start, end, after }, at) => ({ start: end, end, text: after, order: [0, -start, -at] })),
    ...wraps.map(({ start, end, before }, at) => ({ start, end: start, text: before, order: [2, -end, at] })),
    ...edits.map((edit, at) => ({ ...edit, order: [edit.start === edit.end ? 1 : 3, at, 0] })),
  ].sort((a, b) => a.start - b.start || (a.order.map((each, at) => each - (b.order[at] ?? 0)).find(Boolean) ?? 0));
  let [result, done] = ["", 0];
  for (const piece of pieces) {
    result += text.slice(done, piece.start) + piece.text;
    done = piece.end;
  }
  return result + text.slice(done);
}

const LONGEST_LEAD = 24;

/** A mutant's change, and where on its line that is if the line has the same code twice. */
export function changeOf({ change, start, end }: Mutant, text: string): string {
  const [first, last] = [text.lastIndexOf("\n", start) + 1, text.indexOf("\n", start)];
  const code = text.slice(start, end);
  const tokens = text.slice(first, last < 0 ? undefined : last).match(/[\w.]+|[-+*/%<>=!&|]+|"[^"]*"|'[^']*'/g) ?? [];
  if (!change.startsWith(code) || tokens.filter((each) => each === code).length < 2) return change;
  const lead = text.slice(first, start).trim();
  return `${change}, after ${lead.length > LONGEST_LEAD ? `…${lead.slice(-LONGEST_LEAD).replace(/^\S*\s/, "")}` : lead}`;
}
