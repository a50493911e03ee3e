import { expect } from "vitest";
import { connect, type Project, type Server } from "../../support/index.ts";
import { applyEdit, cleanCopy } from "./copy.ts";
import { runDifferences, unmatched } from "./differences.ts";
import type { FieldProject } from "./field-project.ts";
import { filesLeft } from "./files-left.ts";
import { installed } from "./install.ts";
import { type NativeRun, runNatively } from "./native.ts";
import type { TestOutcome } from "./runners/runner.ts";
import { runThroughAssay } from "./through-assay.ts";

/** Two copies of a project: a person works in one, and an agent does the same in the other, through one server. */
export class Pair {
  private constructor(
    private readonly field: FieldProject,
    private readonly native: Project,
    private readonly assay: Project,
    private readonly server: Server,
  ) {}

  static async of(field: FieldProject): Promise<Pair> {
    const assay = cleanCopy(field);
    return new Pair(field, cleanCopy(field), assay, await connect(assay));
  }

  edit(): void {
    for (const project of [this.native, this.assay]) applyEdit(project, this.field.edit);
  }

  runWhole(): NativeRun {
    return runNatively(this.field, this.native);
  }

  runNarrowed(args: string[]): NativeRun {
    const run = runNatively(this.field, this.native, args);
    // JavaScript runners report a test that a filter left out as skipped. Assay counts it as deselected, by design.
    return { ...run, tests: run.tests.filter(({ outcome }) => outcome !== "skipped") };
  }

  /** Makes the same run through Assay. A disagreement fails the test, and the next scenario still runs. */
  async expectSame(scenario: string, native: NativeRun, args: Record<string, unknown>): Promise<void> {
    const { reply, tests } = await runThroughAssay(this.server, this.assay, args);
    const asReported = this.field.runner.asReported ?? ((test: TestOutcome) => test);
    const filesOf = ({ root }: Project) => filesLeft(root, installed(this.field));
    const differences = [
      ...runDifferences(native, { reply, tests: tests.map(asReported) }),
      ...unmatched("file", filesOf(this.native), filesOf(this.assay)),
    ];
    const account = [scenario, ...differences, "Assay said:", reply.text.slice(0, 600), "Differences"].join("\n");
    expect.soft(differences.length, account).toBe(0);
  }
}
