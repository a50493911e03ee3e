import { Refusal } from "../model/refusal.ts";
import { withStrings } from "./json-values.ts";

export const FIXTURE = "{{fixture}}";

/** Fills in `{{fixture}}` and the values that setup steps captured. Unknown names stay as they are. */
export class Placeholders {
  private readonly values = new Map<string, string>();

  constructor(readonly fixture: string | undefined) {
    if (fixture !== undefined) this.values.set("fixture", fixture);
  }

  capture(name: string, value: string): void {
    this.values.set(name, value);
  }

  /** In every string of a value, at any depth. */
  fill<Value>(value: Value): Value {
    return withStrings(value, (text) =>
      text.replace(/\{\{([^{}]+)\}\}/g, (whole, name: string) => this.values.get(name) ?? whole),
    );
  }

  /** For the places where `{{fixture}}` becomes empty when there is none. */
  fillOrDrop(text: string): string {
    return this.fill(text).replaceAll(FIXTURE, "");
  }

  /** For the path of a file to check, where an unfilled `{{fixture}}` would let a negative check pass unseen. */
  fillPath(path: string): string {
    if (this.fixture === undefined && path.includes(FIXTURE)) throw new Refusal(`the path ${path} needs --fixture`);
    const unknown = /\{\{\w+\}\}/.exec(this.fill(path));
    if (unknown) throw new Refusal(`the path ${path} holds ${unknown[0]}, which nothing defines`);
    return this.fill(path);
  }
}
