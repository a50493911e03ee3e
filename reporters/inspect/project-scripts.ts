// The project's own scripts, and the functions in them whose calls are followed.
import type { Debugger as Protocol } from "node:inspector";
import { sep } from "node:path";
import { pathOfScript } from "../shared/scripts.ts";
import type { Debugger } from "./debugger.ts";
import { Followed } from "./followed.ts";
import { functionsIn } from "./functions.ts";
import { positionOf, Script } from "./script.ts";

export class ProjectScripts {
  readonly functions: Followed[] = [];
  private readonly scripts = new Map<string, Script>();
  /** Those that were loaded outside a test. Many a process runs none. */
  private readonly waiting: Script[] = [];
  private readonly resting = new Set<Followed>();
  private isOn = false;

  constructor(
    private readonly top: string,
    private readonly debug: Debugger,
  ) {}

  add(parsed: Protocol.ScriptParsedEventDataType): void {
    if (parsed.url.startsWith("node:") || !this.isOwn(pathOfScript(parsed.url), "")) return;
    const script = new Script(parsed, this.debug);
    if (!this.isOwn(script.file)) return;
    this.scripts.set(parsed.scriptId, script);
    if (this.isOn) this.arm(script);
    else this.waiting.push(script);
  }

  follow(isOn: boolean): void {
    this.isOn = isOn;
    this.debug.post("Debugger.setBreakpointsActive", { active: isOn });
    if (!isOn) return;
    for (const fn of this.functions) fn.open = fn.skipped = 0;
    for (const script of this.waiting.splice(0)) this.arm(script);
    this.wake();
  }

  /** It runs at full speed until `wake`. */
  rest(fn: Followed): void {
    fn.disarm();
    this.resting.add(fn);
  }

  wake(): void {
    for (const fn of this.resting) fn.arm();
    this.resting.clear();
  }

  /** The line of `file` in the outermost of the frames that is in it. */
  lineIn(file: string | undefined, frames: Protocol.CallFrame[]): number | undefined {
    const places = frames.map(({ location }) => this.scripts.get(location.scriptId)?.originalOf(positionOf(location)));
    return places.findLast((each) => each && each.file === file)?.position[0];
  }

  private arm(script: Script): void {
    for (const shape of functionsIn(script).filter(({ file }) => this.isOwn(file))) {
      const fn = new Followed(this.functions.length, shape, script, this.debug);
      this.functions.push(fn);
      fn.arm();
    }
  }

  private isOwn(path: string | undefined, top = this.top + sep): boolean {
    return Boolean(
      path?.startsWith(top) && !/[\\/](node_modules|\.yarn)[\\/]/.test(path.slice(Math.max(top.length - 1, 0))),
    );
  }
}
