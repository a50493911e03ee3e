// A module with tests that use no library, for the projects that are about how tests are started.
import type { Edit } from "../harness/field-project.ts";
import { source } from "../harness/index.ts";

export const PRICE = source`
  export const withTax = (cents = 0) => Math.round(cents * 1.2);
  export const label = (cents = 0) => "£" + (cents / 100).toFixed(2);
`;

/** Follows lines that bring in `describe`, `expect`, `test`, `label` and `withTax`. */
export const PRICE_TESTS = source`
  describe("price", () => {
    test("adds tax", () => expect(withTax(100)).toBe(120));
    test("has a label", () => expect(label(250)).toMatchSnapshot());
    test.each([0, 5])("labels %i with tax", (cents) => expect(label(withTax(cents))).toMatchSnapshot());
  });
`;

export const breakPrice = (file: string): Edit => ({ file, from: "cents * 1.2", to: "cents * 1.75" });
