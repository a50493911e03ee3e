import { groupBy } from "../model/group-by.ts";
import { some } from "../model/text.ts";
import type { Folder } from "../project/folder.ts";
import type { CheckKind } from "./checker.ts";

/** A check of the project's that Assay does not run. */
export interface Unrun {
  text: string;
  kind: CheckKind;
  folder: Folder;
}

const MOST_NAMED = 3;

export function notRun(unrun: readonly Unrun[]): string | undefined {
  const texts = [...groupBy(unrun, ({ text }) => text)].map(([text, alike]) => {
    const paths = [...new Set(alike.map(({ folder }) => folder.shown))];
    return paths.includes(".") ? text : `${text} (in ${some(paths, 1)})`;
  });
  const more = texts.length > MOST_NAMED ? " (see assay doctor)" : "";
  return texts.length > 0 ? `Checks not run: ${some(texts, MOST_NAMED)}${more}.` : undefined;
}
