import type { RunEvent } from "../../protocol/events.ts";

/** The same in Jest and Vitest. */
export interface SnapshotSummary {
  added: number;
  updated: number;
  unchecked: number;
  didUpdate?: boolean;
}

export const snapshotsIn = ({ added, updated, unchecked, didUpdate }: SnapshotSummary): RunEvent => ({
  type: "snapshots",
  written: added,
  updated,
  [didUpdate ? "removed" : "obsolete"]: unchecked,
});
