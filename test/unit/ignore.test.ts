import picomatch from "picomatch";
import { expect, test } from "vitest";
import { isSourcePath, NOT_BUILD_INPUT, NOT_SOURCE_GLOBS } from "../../src/project/ignore.ts";

test.for([
  ["src/till.ts", true],
  ["src/build/docs.ts", true],
  ["shop/templates/tags.py", true],
  ["shop/setup.py", true],
  ["latest/layout.js", true],
  ["website/views.py", true],
  ["setup.py", false],
  ["docs/conf.py", false],
  ["dist/index.js", false],
  ["scripts/release.mjs", false],
  ["shop/migrations/0001.py", false],
  ["src/__tests__/helper.ts", false],
  ["src/till.test.tsx", false],
  ["vite.config.ts", false],
  [".eslintrc.js", false],
  [".storybook/main.js", false],
  ["a/node_modules/b/c.js", false],
] as const)("%s is source: %s, by the rule and by its globs", ([path, isSource]) => {
  expect(isSourcePath(path)).toBe(isSource);
  expect(picomatch.isMatch(path, NOT_SOURCE_GLOBS, { dot: true })).toBe(!isSource);
});

test.for(["src/migrations/one.js", "scripts/generate.js", "vendor/a.js", "templates/a.js"])(
  "a build may read %s",
  (path) => {
    expect(isSourcePath(path, NOT_BUILD_INPUT)).toBe(true);
  },
);
