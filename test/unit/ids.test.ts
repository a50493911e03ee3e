import fc from "fast-check";
import { expect, test } from "vitest";
import { abbreviateId, expandId, isWithin, joinId, splitId } from "../../src/model/ids.ts";
import { holdsForAll } from "../support/properties.ts";

const awkward = (...pieces: string[]) =>
  fc.string({ minLength: 1, unit: fc.constantFrom("a", "é", "😀", " ", "[", "]", "-", "@", "…", "\\", ...pieces) });
const file = awkward("/").map((stem) => `${stem}.py`);
const name = awkward("::", ":", " > ", "/", "\n");
const longId = fc
  .tuple(file, name, fc.integer({ min: 1, max: 300 }))
  .map(([path, text, times]) => joinId(path, text.repeat(times)));

test("an id splits back into its file and name", () => {
  holdsForAll(fc.record({ file, name: fc.option(name, { nil: undefined }) }), (parts) => {
    expect(splitId(joinId(parts.file, parts.name))).toEqual({ ...parts });
  });
});

test("a test lies within itself, its function, its file and its folder", () => {
  holdsForAll(fc.tuple(file, name, name), ([path, test, parameter]) => {
    const id = joinId(`tests/${path}`, `${test}[${parameter}]`);
    for (const outer of [id, joinId(`tests/${path}`, test), `tests/${path}`, "tests"]) {
      expect(isWithin(id, outer), outer).toBe(true);
    }
  });
});

test("a test does not lie within one whose name it merely extends", () => {
  holdsForAll(fc.tuple(file, name, fc.stringMatching(/^\w+$/)), ([path, test, more]) => {
    expect(isWithin(joinId(path, test + more), joinId(path, test))).toBe(false);
    expect(isWithin(joinId(path + more, test), path)).toBe(false);
  });
});

test("an id as shown is short, is valid Unicode, and leads back to its test", () => {
  holdsForAll(fc.tuple(longId, fc.array(longId, { maxLength: 3 })), ([id, others]) => {
    const shown = abbreviateId(id);
    expect(shown.length).toBeLessThan(500);
    expect(shown.isWellFormed()).toBe(true);
    if (id.length <= 200) expect(shown).toBe(id);
    expect(expandId(shown, [...others, id])).toContain(id);
  });
});
