// Yarn Plug'n'Play, so no node_modules, with Jest and Babel.
import { agreesWithNative, jest } from "../harness/index.ts";
import { breakPrice, PRICE, PRICE_TESTS } from "./price.ts";
import { yarnProject } from "./yarn.ts";

agreesWithNative({
  name: "yarn-pnp-jest",
  ci: true,
  install: yarnProject({ scripts: { test: "jest" } }, "jest@29.7.0 @babel/core@7.29.0 @babel/preset-env@7.29.2"),
  files: {
    "babel.config.json": JSON.stringify({ presets: [["@babel/preset-env", { targets: { node: "current" } }]] }),
    "src/price.js": PRICE,
    "src/price.test.js": `import { label, withTax } from "./price";\n${PRICE_TESTS}`,
  },
  runner: jest,
  command: ["yarn", "test"],
  one: { id: "src/price.test.js::price > has a label" },
  edit: breakPrice("src/price.js"),
});
