import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** With no timings yet Vitest starts large files first, and the small file that runs every case takes longest. */
class CasesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isCases = ({ moduleId }: TestSpecification): number => Number(moduleId.endsWith("/cases.test.ts"));
    return (await super.sort(files)).sort((a, b) => isCases(b) - isCases(a));
  }
}

const globalSetup = "test/support/global-setup.ts";

export default defineConfig({
  test: {
    // Hang guards only: these tests start real runners, often on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
    maxWorkers: 2,
    sequence: { sequencer: CasesFirst },
    projects: [
      { extends: true, test: { name: "unit", include: ["test/unit/*.test.ts"] } },
      { extends: true, test: { name: "runs", globalSetup, include: ["test/runs/*.test.ts"] } },
      {
        extends: true,
        test: { name: "e2e", globalSetup, include: ["test/**/*.test.ts"], exclude: ["test/{unit,runs,slow,field}/**"] },
      },
      { extends: true, test: { name: "slow", globalSetup, include: ["test/slow/*.test.ts"], testTimeout: 600_000 } },
      {
        extends: true,
        test: {
          name: "field",
          include: ["test/field/**/*.test.ts"],
          tags: [{ name: "ci", description: "The field projects that .ci/run includes" }],
          testTimeout: 900_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
