// What the readers of task files share.

export type Labelled = [label: string, lines: string[]];

/** Joins continued lines, and ends the others with a line feed alone. */
export const unfolded = (text: string): string => text.replace(/\\\r?\n/g, " ").replace(/\r\n?/g, "\n");

/** A line that starts with a dash may fail. */
export const withoutDash = (line: string): string =>
  /^-/.test(line) ? `${line.replace(/^-[\s@]*/, "")} || true` : line;
