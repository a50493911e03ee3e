import type { RunEvent } from "../../protocol/events.ts";

/** As Jest and Vitest both keep it. */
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
