import type { RunEvent } from "../../../protocol/events.ts";
import type { Settings } from "../../../protocol/settings.ts";
import type { Baseline } from "../baseline.ts";
import type { Exchange } from "../exchange.ts";
import type { Observation } from "../observation.ts";
import type { Plan } from "../plan.ts";
import type { Edit } from "../source-changes.ts";
import { fileOf, unit } from "../units.ts";
import type { ObservedUses } from "./observed-uses.ts";
import type { Sources } from "./sources.ts";

/** JavaScript's reporters are told beforehand which files to leave out. */
export class JavaScriptExchange implements Exchange {
  readonly edits = new Map<string, Edit>();
  readonly leftOut = new Set<string>();
  readonly undeclaredSkips = new Set<string>();
  readonly expectsQuestion = false;
  private sources?: Sources;

  constructor(
    private readonly baseline: Baseline,
    private readonly uses: ObservedUses,
  ) {}

  async inform(plan: Plan): Promise<void> {
    await this.readEdits();
    plan.consider({ changes: this.baseline.changes, variables: this.baseline.variables, edits: this.edits });
  }

  settings(plan: Plan | undefined, putsFailedFirst: boolean): NonNullable<Settings["record"]> {
    const tests = [...(this.baseline.record?.knowledge().tests ?? [])];
    return {
      unaffected: tests.flatMap(([test]) => (plan?.holds(test) ? fileOf(test) : [])),
      later: putsFailedFirst
        ? tests.flatMap(([test, { state }]) => (state === "failed" ? [] : fileOf(test)))
        : undefined,
    };
  }

  add(event: RunEvent): void {
    if (event.type === "unaffectedFile") this.leftOut.add(unit.test(event.file));
  }

  async observation(): Promise<Observation> {
    await this.readEdits();
    return this.uses.observation(...(await this.parsing()));
  }

  tests(ran: string[], isComplete: boolean): Map<string, undefined> {
    const known = isComplete ? [] : (this.baseline.record?.knowledge().tests.keys() ?? []);
    return new Map([...known, ...this.leftOut, ...ran].map((test) => [test, undefined]));
  }

  private async readEdits(): Promise<void> {
    for (const [file, before] of this.baseline.outlines().edited)
      if (!this.edits.has(file)) this.edits.set(file, (await this.parsing())[1].editOf(file, before));
  }

  private async parsing() {
    const tools = await import("./sources.ts");
    this.sources ??= new tools.Sources(this.baseline.outlines().unchanged);
    return [tools, this.sources] as const;
  }
}
