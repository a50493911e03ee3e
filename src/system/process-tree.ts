import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type ProcessRow, processTable } from "./process-table.ts";

const identity = (row: ProcessRow): string => `${row.pid}@${row.started}`;

/**
 * The processes that one run started, and no others: those in the session it leads, those that inherited its marker
 * variable, and the descendants of either. Once seen, a member stays one, whatever it does to detach.
 */
export class ProcessTree {
  private readonly members = new Set<string>();
  private readonly unmarked = new Set<string>();
  private leaderEnded = false;

  constructor(
    private readonly leader: number,
    private readonly marker: string,
  ) {}

  /** The live members. Call it now and then, to learn of children before their parents end. */
  survey(): number[] {
    if (process.platform === "win32") return this.leaderEnded ? [] : [this.leader];
    const table = processTable();
    const live = new Set(table.filter((row) => this.belongs(row)).map((row) => row.pid));
    for (const pid of live) {
      for (const row of table) if (row.parent === pid) live.add(row.pid);
    }
    for (const row of table) if (live.has(row.pid)) this.members.add(identity(row));
    return [...live];
  }

  private belongs(row: ProcessRow): boolean {
    const known = identity(row);
    if (row.family === this.leader || this.members.has(known)) return true;
    if (this.unmarked.has(known)) return false;
    if (row.hasVariable(this.marker)) return true;
    this.unmarked.add(known);
    return false;
  }

  noteLeaderEnded(): void {
    this.leaderEnded = true;
  }

  /** Returns whether any member was there to be signalled. */
  signal(signal: NodeJS.Signals): boolean {
    const live = this.survey();
    for (const pid of live) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has just ended, or became another user's.
      }
    }
    return live.length > 0;
  }

  /** Asks every member to end, then forces those that stay. */
  async end(): Promise<void> {
    if (process.platform === "win32") {
      if (!this.leaderEnded) spawnSync("taskkill", ["/pid", String(this.leader), "/t", "/f"], { windowsHide: true });
      return;
    }
    if (!this.signal("SIGTERM")) return;
    for (let wait = 5; wait <= 160 && this.survey().length > 0; wait *= 2) await sleep(wait);
    // Repeated, because a member may fork between a survey and its signal.
    for (let rounds = 0; rounds < 50 && this.signal("SIGKILL"); rounds++) await sleep(10);
  }
}
