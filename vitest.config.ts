import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    // Hang guards only: these tests start real runners, often on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
    maxWorkers: 2,
    projects: [
      { extends: true, test: { name: "main", include: ["test/**/*.test.ts"], exclude: ["test/slow/**"] } },
      { extends: true, test: { name: "slow", include: ["test/slow/*.test.ts"], testTimeout: 600_000 } },
    ],
  },
});
