// Two TypeScript packages. `till` uses the ignored build output of `price`, and only its tests notice the edit.
import { type Files, source } from "../../support/index.ts";
import { PRICE } from "./price.ts";

const compilerOptions = { composite: true, module: "nodenext", rootDir: "src", outDir: "dist", types: [] };

function manifest(name: string, more: object): string {
  return JSON.stringify({
    name: `@shop/${name}`,
    version: "1.0.0",
    type: "module",
    exports: "./dist/index.js",
    ...more,
  });
}

/** `range` is how the package manager asks for a package of the workspace. */
export const workspacePackages = (scripts: object, range: string): Files => ({
  ".gitignore": "node_modules\ndist\n*.tsbuildinfo\n",
  "packages/price/package.json": manifest("price", { scripts }),
  "packages/price/tsconfig.json": JSON.stringify({ compilerOptions, include: ["src"] }),
  "packages/price/src/index.ts": PRICE,
  "packages/price/test/label.test.ts": source`
    import { expect, test } from "vitest";
    import { label } from "../src/index.js";

    test("shows pounds", () => expect(label(250)).toBe("£2.50"));
  `,
  "packages/till/package.json": manifest("till", { scripts, dependencies: { "@shop/price": range } }),
  "packages/till/tsconfig.json": JSON.stringify({
    compilerOptions,
    include: ["src"],
    references: [{ path: "../price" }],
  }),
  "packages/till/src/index.ts": source`
    import { label, withTax } from "@shop/price";

    export const receipt = (items: number[]) => items.map((cents) => label(withTax(cents)));
  `,
  "packages/till/test/receipt.test.ts": source`
    import { expect, test } from "vitest";
    import { receipt } from "../src/index.js";

    test("is empty at first", () => expect(receipt([])).toEqual([]));
    test("includes tax", () => expect(receipt([100])).toEqual(["£1.20"]));
  `,
});
