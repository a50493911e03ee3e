// Logs which probes fire in which test. The probed code loads this itself in a child process, which has no reporter.

import { randomUUID } from "node:crypto";
import { openChannel } from "../../protocol/channel.ts";
import type { TestRef } from "../../protocol/events.ts";
import { PROBES_GLOBAL, type ProbeLine } from "../../protocol/mutants.ts";
import type { Inspector } from "../shared/inspecting.ts";

// Bound now, because tests fake the clock.
const { now } = Date;
/** A child may serve one test after another, and is not told. */
const CHILD_FORGETS_MS = 10;

type Ordering = "<" | "<=" | ">" | ">=";

class Probes implements Inspector {
  private readonly send: (line: ProbeLine) => void;
  private readonly seen = new Set<string>();
  private scope = randomUUID();
  private global?: object;
  private isFollowed = false;
  private forgotAt = 0;

  constructor(log: string) {
    this.send = openChannel(log);
  }

  reach(global: object): void {
    if (global === this.global) return;
    [this.global, this.scope] = [global, randomUUID()];
    this.seen.clear();
    Object.defineProperty(global, PROBES_GLOBAL, { value: this, configurable: true });
  }

  begin(test: TestRef): void {
    this.isFollowed = true;
    this.seen.clear();
    this.send(["begin", this.scope, test]);
  }

  end(test: TestRef): void {
    this.seen.clear();
    this.send(["end", this.scope, test]);
  }

  hit(probe: string): void {
    if (!this.isFollowed && now() - this.forgotAt > CHILD_FORGETS_MS) {
      this.forgotAt = now();
      this.seen.clear();
    }
    if (this.seen.has(probe)) return;
    this.seen.add(probe);
    this.send(["hit", this.scope, probe]);
  }

  test(probe: string, value: unknown): unknown {
    this.hit(probe + (value ? "+" : "-"));
    return value;
  }

  /** Of other values than numbers and strings, only their own code could say whether they are on the boundary. */
  compare(probe: string, left: number, operator: Ordering, right: number): boolean {
    const isPlain = typeof left === typeof right && /^(number|string|bigint)$/.test(typeof left);
    this.hit(probe + (isPlain && left !== right ? "!" : "="));
    if (operator === "<") return left < right;
    if (operator === "<=") return left <= right;
    return operator === ">" ? left > right : left >= right;
  }
}

let probes: Probes | undefined;

export function probesFor(log: string): Probes {
  if (!probes) {
    probes = new Probes(log);
    probes.reach(globalThis);
  }
  return probes;
}
