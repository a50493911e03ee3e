// A pnpm workspace. `pnpm -r test` runs each package's Vitest, after a `pretest` that builds what it needs.
import { agreesWithNative, vitest } from "../harness/index.ts";
import { breakPrice } from "./price.ts";
import { workspacePackages } from "./workspace-packages.ts";

agreesWithNative({
  name: "pnpm-workspace",
  ci: true,
  install: [
    {
      "package.json": JSON.stringify({ private: true, scripts: { build: "pnpm -r build", test: "pnpm -r test" } }),
      "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
      ...workspacePackages({ build: "tsc --build", pretest: "pnpm build", test: "vitest run" }, "workspace:*"),
    },
    "pnpm --recursive add --save-dev vitest@4.1.4 typescript@5.9.3",
    "pnpm build",
  ],
  runner: vitest,
  command: ["pnpm", "test"],
  narrowed: { command: ["pnpm", "test"], folder: "packages/till" },
  one: { id: "packages/till/test/receipt.test.ts::includes tax" },
  edit: breakPrice("packages/price/src/index.ts"),
});
