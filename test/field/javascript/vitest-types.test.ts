// A library with Vitest's type tests beside its ordinary ones. The edit breaks only a type.
import { agreesWithNative, source, vitest } from "../harness/index.ts";

agreesWithNative({
  name: "vitest-types",
  ci: true,
  install: [
    { "package.json": JSON.stringify({ name: "lists", type: "module", scripts: { test: "vitest run --typecheck" } }) },
    "npm install --save-dev vitest@4.1.4 typescript@5.9.3",
  ],
  files: {
    "tsconfig.json": JSON.stringify({
      compilerOptions: { strict: true, module: "preserve", target: "es2022", skipLibCheck: true, noEmit: true },
    }),
    "src/lists.ts": source`
      export const first = <Item>(items: Item[]): Item | undefined => items[0];
      export const count = (items: unknown[]): number => items.length;
    `,
    "src/lists.test.ts": source`
      import { expect, test } from "vitest";
      import { count, first } from "./lists";

      test("finds the first", () => expect(first([1, 2])).toBe(1));
      test("counts", () => expect(count([1, 2])).toBe(2));
    `,
    "src/lists.test-d.ts": source`
      import { describe, expectTypeOf, test } from "vitest";
      import { count, first } from "./lists";

      describe("types", () => {
        test("first keeps the item's type", () => {
          expectTypeOf(first([1])).toEqualTypeOf<number | undefined>();
        });

        test("count is a number", () => {
          expectTypeOf(count([])).toBeNumber();
        });
      });
    `,
  },
  runner: vitest,
  command: ["npm", "test", "--"],
  one: { id: "src/lists.test-d.ts::types > count is a number" },
  edit: { file: "src/lists.ts", from: "Item | undefined", to: "unknown" },
});
