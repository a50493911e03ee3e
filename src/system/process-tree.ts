import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { warn } from "./log.ts";
import { type ProcessRow, processTable } from "./process-table.ts";
import { sendSignal } from "./signals.ts";

const TASKKILL_TIMEOUT_MS = 10_000;

const identity = (row: ProcessRow): string => `${row.pid}@${row.started}`;

/**
 * The processes that one run started, and no others: those in the session it leads, those that inherited its marker
 * variable, and the descendants of either. Once seen, a member stays one, whatever it does to detach.
 * Where the system will not list processes, the members are the process group that the run leads.
 */
export class ProcessTree {
  private readonly members = new Set<string>();
  private readonly unmarked = new Set<string>();
  private leaderEnded = false;
  private groupEnded = false;

  constructor(
    private readonly leader: number,
    private readonly marker: string,
    private readonly leaderEnd: Promise<unknown>,
  ) {
    leaderEnd.then(() => {
      this.leaderEnded = true;
    });
  }

  /** The live members; a negative pid is the group. Call it now and then, to learn of children before their parents end. */
  survey(): number[] {
    if (process.platform === "win32") return this.leaderEnded ? [] : [this.leader];
    const table = processTable();
    if (!table) return this.group();
    const live = new Set(table.filter((row) => this.belongs(row)).map((row) => row.pid));
    for (const pid of live) {
      for (const row of table) if (row.parent === pid) live.add(row.pid);
    }
    for (const row of table) if (live.has(row.pid)) this.members.add(identity(row));
    return [...live];
  }

  private group(): number[] {
    // Once the group is empty, its number may go to another.
    this.groupEnded ||= sendSignal(-this.leader, 0) === "gone";
    return this.groupEnded ? [] : [-this.leader];
  }

  private belongs(row: ProcessRow): boolean {
    const known = identity(row);
    if (row.family === this.leader || this.members.has(known)) return true;
    if (this.unmarked.has(known)) return false;
    if (row.hasVariable(this.marker)) return true;
    this.unmarked.add(known);
    return false;
  }

  /** Returns whether any member got the signal. */
  signal(signal: NodeJS.Signals): boolean {
    return this.survey()
      .map((pid) => sendSignal(pid, signal))
      .includes("sent");
  }

  /** Asks every member to end, then forces those that stay. Returns whether none is known to be left. */
  async end(): Promise<boolean> {
    if (process.platform === "win32") return this.leaderEnded || this.endOnWindows();
    const members = this.survey();
    if (members.length === 0) return true;
    for (const pid of members) sendSignal(pid, "SIGTERM");
    for (let wait = 5; wait <= 160; wait *= 2) {
      await Promise.race([sleep(wait), ...(this.leaderEnded ? [] : [this.leaderEnd])]);
      if (this.survey().length === 0) return true;
    }
    // Repeated, because a member may fork between a survey and its signal.
    for (let rounds = 0; rounds < 50 && this.signal("SIGKILL"); rounds++) await sleep(10);
    return this.forceLast(this.survey());
  }

  private endOnWindows(): boolean {
    const options = { windowsHide: true, timeout: TASKKILL_TIMEOUT_MS };
    const { status } = spawnSync("taskkill", ["/pid", String(this.leader), "/t", "/f"], options);
    return status === 0 || this.forceLast([this.leader]);
  }

  private forceLast(left: number[]): boolean {
    const refused = left.filter((pid) => sendSignal(pid, "SIGKILL") === "refused");
    if (refused.length > 0) warn(`the system refused to end these processes of a run: ${refused.join(" ")}`);
    return left.length === 0;
  }
}
