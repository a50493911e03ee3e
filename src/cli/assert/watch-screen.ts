import { relative, sep } from "node:path";
import { countStatuses, type Judged } from "../../model/assertion-results.ts";
import { groupBy } from "../../model/group-by.ts";
import { asLines } from "../../model/text.ts";
import { resultLine, summaryLine } from "../../render/assertion-reports.ts";
import { clockTime, reportText, runningText, type WatchState } from "../../render/watch-view.ts";
import type { Reply } from "../watch/loop.ts";
import { print } from "./output.ts";
import type { Watched } from "./watch-targets.ts";

export const shown = (path: string): string => relative(process.cwd(), path).replaceAll(sep, "/") || ".";

/** Prints each run. A terminal is cleared first, so that it never shows an older result. */
export class Screen {
  /** The results of the last report that was printed. A run may be cancelled after it has ended. */
  private printed?: Judged[];
  private latest?: Judged[];
  private watching = "";
  private isRunning = false;

  show({ running, last }: WatchState): void {
    if (running) {
      if (this.isRunning) print("cancelled\n");
      if (last && process.stdout.isTTY) {
        console.clear();
        this.watching = "";
      }
      print(`[${clockTime(new Date())}] ${runningText(running)}`);
      this.latest = undefined;
    } else if (last) {
      print(`${reportText(last)}\n`);
      this.printed = this.latest ?? this.printed;
    }
    this.isRunning = running !== undefined;
  }

  showTargets(targets: readonly Watched[]): void {
    const roles = groupBy(targets, ({ role }) => role);
    const lists = [...roles].map(([role, each]) => `${role}: ${each.map(({ path }) => shown(path)).join(", ")}`);
    const isBlind = !roles.has("server") && !roles.has("also");
    const text = `Watching ${lists.join("; ")}${isBlind ? "\nNo server source was found. Name it with --watch." : ""}`;
    if (text !== this.watching) print(text);
    this.watching = text;
  }

  /** The summary comes first, since `reportText` puts any doubt about the run on that line. */
  reportOn(results: Judged[]): Reply {
    this.latest = results;
    const { printed } = this;
    const before = new Map(printed?.map(({ file, status }) => [file, status]));
    const files = new Set(results.map(({ file }) => file));
    const flips = results
      .filter(({ file, status }) => printed && before.get(file) !== status)
      .map(({ file, status, name }) => `${before.get(file) ?? "new"} -> ${status}  ${name}`);
    const gone = (printed ?? []).filter(({ file }) => !files.has(file));
    const text = asLines([
      summaryLine(results),
      ...flips,
      ...gone.map(({ status, name }) => `${status} -> gone  ${name}`),
      ...results.filter(({ status }) => !printed || status === "FAIL").map(resultLine),
    ]);
    return { data: { status: countStatuses(results).failed > 0 ? "failed" : "passed" }, text };
  }
}
