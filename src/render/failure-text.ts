import { groupBy } from "../model/group-by.ts";
import { nameIn } from "../model/ids.ts";
import type { Failure, Since } from "../model/results.ts";
import { asLines, asWords, indent, type Part, plural } from "../model/text.ts";
import type { FailureView } from "./failure-view.ts";

export const SINCE: Record<Since, string> = { new: "new", base: "old", unknown: "new or old" };

export const named = ({ id, project, phase, since }: Pick<Failure, "id" | "project" | "phase" | "since">): string =>
  asWords([id, project && `[${project}]`, phase && `(${phase})`, since && `(${SINCE[since]})`]);

const valueLines = (values: Record<string, string> = {}): string =>
  asLines(Object.entries(values).map(([name, value]) => `${name} = ${value}`));
const place = (at: string, source?: string): string => (source ? `${at} ${source}` : at);

const errorOf = (view: FailureView): string => asLines([view.message, view.diff, ...(view.causes ?? [])]);
const stackOf = (view: FailureView): string =>
  asLines([...(view.stack ?? []), view.origin && place(view.origin, view.origin_source)]);

/** An error or a stack is written out once. Failures with the same error follow each other, so that they can say so. */
export function failuresText(views: readonly FailureView[] = []): string[] {
  const keyOf = (view: FailureView): string => `${view.since} ${view.count ? view.id : errorOf(view)}`;
  const ordered = [...groupBy(views, keyOf).values()].flat();
  return ordered.map((view, index) => {
    if (view.count) return groupText(view);
    const [error, stack] = [errorOf(view), stackOf(view)];
    const previous = ordered[index - 1];
    const isSameError = Boolean(error) && previous !== undefined && keyOf(previous) === keyOf(view);
    const twin = ordered.slice(0, index).findLast((each) => stack && stackOf(each) === stack);
    const sameStack = twin && (twin === previous ? "same stack" : `same stack as ${nameIn(twin.id)}`);
    return entry([
      named(view),
      isSameError ? "same error" : error,
      testLine(view),
      valueLines(view.values),
      sameStack ?? stack,
      ...rest(view),
    ]);
  });
}

function groupText(view: FailureView): string {
  return entry([
    view.message
      ? `${view.count}x ${errorOf(view)}`
      : plural(view.count ?? 0, view.since === "base" ? "old failure" : "failure"),
    !view.origin && testLine(view),
    valueLines(view.values),
    stackOf(view),
    ...rest(view),
    `e.g. ${named(view)}${view.files ? ` (${plural(view.files, "file")})` : ""}`,
  ]);
}

const testLine = ({ file, line, source }: FailureView): string | false =>
  line !== undefined && place(`${file}:${line}`, source);

const rest = (view: FailureView): (string | undefined)[] => [
  valueLines(view.origin_values),
  ...(view.attachments ?? []).map((path) => `saved: ${path}`),
  view.output && `output: ${view.output}`,
];

const entry = (lines: Part[]): string => indent(asLines(lines)).trimStart();
