// Tells which tests an edit to the test files has left as they were.

import { TEST_KEY, type TestOutline } from "../../../protocol/mutants.ts";
import { functionOf, splitId } from "../ids.ts";

/** By test file. */
export type Outlines = Record<string, TestOutline>;

const keyOf = (id: string, outline: TestOutline): string | undefined =>
  [id, functionOf(id)].map((each) => TEST_KEY + splitId(each).name).find((key) => key in outline);

/**
 * Nothing if something that any test may use has changed, such as a helper or a hook. A part that is only added changes
 * no other. `before` has every file that `after` has.
 */
export function unchangedTests(before: Outlines, after: Outlines): ((id: string) => boolean) | undefined {
  const lost = Object.entries(before).flatMap(([file, outline]) =>
    Object.keys(outline).flatMap((key) => (outline[key] === after[file]?.[key] ? [] : { file, key })),
  );
  if (lost.some(({ key }) => !key.startsWith(TEST_KEY))) return undefined;
  return (id) => {
    const { file } = splitId(id);
    const [was = {}, is = {}] = [before[file], after[file]];
    const key = keyOf(id, is);
    // A test may call one of another file. One that is inherited, or whose name is worked out, may be any.
    return key ? was[key] === is[key] && lost.every((each) => each.file === file) : lost.length === 0;
  };
}

export function isNewTest(id: string, atBase: Outlines, today: Outlines): boolean {
  const { file } = splitId(id);
  const key = keyOf(id, today[file] ?? {});
  if (key) return !(key in (atBase[file] ?? {}));
  return file in today && Object.keys(atBase[file] ?? {}).length === 0;
}
