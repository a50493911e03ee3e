import type { RunEvent } from "../../protocol/events.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { Observation } from "./observation.ts";
import type { Plan } from "./plan.ts";
import type { Edit } from "./source-changes.ts";

/** One run's exchange with its reporters. A `plan` is given only where tests may be left out. */
export interface Exchange {
  readonly edits: ReadonlyMap<string, Edit>;
  /** The tests that the reporter has left out. */
  readonly leftOut: Set<string>;
  readonly undeclaredSkips: ReadonlySet<string>;
  /** Whether the reporter may yet ask something, and wait for the answer. */
  readonly expectsQuestion: boolean;
  /** Tells the plan all that is known so far. */
  inform(plan: Plan): Promise<void>;
  settings(plan: Plan | undefined, putsFailedFirst: boolean): NonNullable<Settings["record"]>;
  add(event: RunEvent, plan?: Plan): void;
  observation(): Promise<Observation | undefined>;
  /** Every test of the suite, with its shape. `ran` are those that had an outcome. */
  tests(ran: string[], isComplete: boolean): Map<string, string | undefined>;
}
