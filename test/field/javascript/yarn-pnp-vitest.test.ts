// Yarn Plug'n'Play with ES modules and Vitest, which need Yarn's loader as well as its require hook.
import { agreesWithNative, source, vitest } from "../harness/index.ts";
import { breakPrice, PRICE, PRICE_TESTS } from "./price.ts";
import { yarnProject } from "./yarn.ts";

agreesWithNative({
  name: "yarn-pnp-vitest",
  install: yarnProject({ type: "module", scripts: { test: "vitest run" } }, "vitest@3.2.4 vite@7.3.2"),
  files: {
    "src/price.ts": PRICE,
    "src/price.test.ts": source`
      import { describe, expect, test } from "vitest";
      import { label, withTax } from "./price";
      ${PRICE_TESTS}
    `,
  },
  runner: vitest,
  command: ["yarn", "test"],
  one: { id: "src/price.test.ts::price > has a label" },
  edit: breakPrice("src/price.ts"),
});
