import { join } from "node:path";
import type { RunEvent } from "../../../protocol/events.ts";
import type { Settings } from "../../../protocol/settings.ts";
import { answerFile, type Outline } from "../../../protocol/uses.ts";
import { writeAtomically } from "../../system/writing.ts";
import type { Baseline } from "../baseline.ts";
import type { Exchange } from "../exchange.ts";
import type { Observation } from "../observation.ts";
import type { Plan } from "../plan.ts";
import type { Edit } from "../source-changes.ts";
import { unit } from "../units.ts";
import { type EventOf, PythonTrace } from "./trace.ts";

/** Python's reporters ask as they go, since names can be compared only after import. */
export class PythonExchange implements Exchange {
  readonly edits = new Map<string, Edit>();
  readonly leftOut = new Set<string>();
  private readonly trace: PythonTrace;
  private readonly outlines: Record<"edited" | "unchanged", Map<string, Outline>>;
  private readonly shapes = new Map<string, string | undefined>();
  private readonly listings: { files: string[]; shapes: Map<string, string> }[] = [];
  private answered = 0;
  private waits = false;

  constructor(
    private readonly baseline: Baseline,
    private readonly run: { scratch: string; isFiltered: boolean },
  ) {
    this.outlines = baseline.outlines();
    this.trace = new PythonTrace(this.outlines.unchanged);
  }

  get undeclaredSkips(): ReadonlySet<string> {
    return this.trace.undeclaredSkips;
  }

  get expectsQuestion(): boolean {
    return this.waits && this.answered < 2;
  }

  async inform(plan: Plan): Promise<void> {
    this.consider(plan);
    for (const { files, shapes } of this.listings) plan.collected(files, shapes);
  }

  settings(plan?: Plan): NonNullable<Settings["record"]> {
    const { edited, unchanged } = this.outlines;
    this.waits = Boolean(plan);
    const { top } = this.baseline;
    return {
      top,
      selects: this.waits,
      isFiltered: this.run.isFiltered,
      changed: [...edited.keys()],
      outlined: [...unchanged.keys()],
    };
  }

  add(event: RunEvent, plan?: Plan): void {
    if (event.type === "imported" || event.type === "reached") this.trace.add(event);
    if ((event.type !== "imported" && event.type !== "collected") || event.question <= this.answered) return;
    this.answered = event.question;
    const answer = event.type === "imported" ? plan && this.consider(plan) : this.testsNotNeeded(event, plan);
    if (this.waits) writeAtomically(join(this.run.scratch, answerFile(event.question)), [JSON.stringify(answer ?? [])]);
  }

  async observation(): Promise<Observation | undefined> {
    return this.trace.observation();
  }

  tests(): Map<string, string | undefined> {
    return this.shapes;
  }

  /** Gives the test files that need not be collected. */
  private consider(plan: Plan): string[] {
    const { changes, variables, record } = this.baseline;
    const event = this.trace.imported;
    const imported = event && { ...this.trace.afterImport(), isPart: !this.baseline.isOwn };
    for (const file of imported ? this.outlines.edited.keys() : [])
      this.edits.set(file, { outline: imported?.outlines.get(file) ?? null });
    if (event && event.byModule !== (record?.knowledge().grain === "module"))
      plan.everything ??= "the interpreter changed";
    plan.consider({ changes, variables, edits: this.edits, imported });
    return event ? plan.unaffectedFiles(event.testFiles) : [];
  }

  private testsNotNeeded({ files, tests }: EventOf<"collected">, plan?: Plan): string[] {
    const shapes = new Map(tests.map(([file, name, shape]) => [unit.test(file, name), shape]));
    this.listings.push({ files, shapes });
    plan?.collected(files, shapes);
    const collected = new Set(files);
    const others =
      this.listings.length === 1 ? this.trace.imported?.testFiles.filter((file) => !collected.has(file)) : [];
    const uncollected = others?.flatMap((file) => plan?.testsOf(file) ?? []) ?? [];
    for (const test of uncollected) this.shapes.set(test, this.baseline.record?.knowledge().tests.get(test)?.shape);
    for (const [test, shape] of shapes) this.shapes.set(test, shape);
    const held = [...shapes.keys()].filter((test) => plan?.holds(test));
    for (const test of [...uncollected, ...held]) this.leftOut.add(test);
    return held;
  }
}
