// The breakpoints at which a function's calls begin and return.
import type { Debugger as Protocol } from "node:inspector";
import { BRIDGE, type Debugger } from "./debugger.ts";
import type { Shape } from "./functions.ts";
import type { Script } from "./script.ts";

export class Followed {
  /** Its calls that are being followed, and those inside them that are not. */
  open = 0;
  skipped = 0;
  private entry?: string;
  private returns?: (string | undefined)[];
  private returnLocations?: Protocol.Location[];

  constructor(
    private readonly key: number,
    readonly shape: Shape,
    private readonly script: Script,
    private readonly debug: Debugger,
  ) {}

  arm(): void {
    const { entry, parameters } = this.shape;
    this.entry ??= this.debug.breakAt(this.script.locationOf(entry), `${BRIDGE}.enter(${this.key}, [${parameters}])`);
  }

  /** Most functions are never called, so this waits for the first call. */
  armReturns(): void {
    const inside = this.script.locationOf(this.shape.inside);
    this.returnLocations ??= this.debug.locations(inside).filter(({ type }) => type === "return");
    this.returns ??= this.returnLocations.map((each) => {
      const condition = `${BRIDGE}.leave(${this.key})`;
      // An arrow returns just past its last character, which V8 may take for a place in the function around it.
      const justBefore = { ...each, columnNumber: (each.columnNumber ?? 1) - 1 };
      return this.debug.breakAt(each, condition) ?? this.debug.breakAt(justBefore, condition);
    });
  }

  disarm(): void {
    for (const id of [this.entry, ...(this.returns ?? [])]) this.debug.remove(id);
    this.entry = this.returns = undefined;
  }
}
