import { basename, dirname, sep } from "node:path";
import { ANY_FILE } from "../../protocol/uses.ts";
import { upwards } from "../system/files.ts";
import type { FileRecord } from "./file-record.ts";
import type { Change } from "./snapshot.ts";

/** Tools read these once and remember them, so the test file that was seen to read one is not its only user. */
const SETTINGS = /^(\.|package\.json$|[jt]sconfig.*\.json$)|\.config\.|[.-]lock(\.|b?$)/;
const TEST_FILE = /\.(test|spec)\.[cm]?[jt]sx?$/;
const PROSE = /\.md$/;

/** Whether the uses include this very file or, for one that came or went, a folder that holds it. */
function names(uses: ReadonlySet<string>, { path, kind }: Change): boolean {
  return uses.has(path) || (kind !== "changed" && upwards(dirname(path)).some((folder) => uses.has(folder + sep)));
}

export const reaches = (change: Change, uses: ReadonlySet<string>): boolean =>
  uses.has(ANY_FILE) || names(uses, change);

export const isUsed = (change: Change, { tests, shared }: FileRecord): boolean =>
  names(shared, change) || [...tests.values()].some(({ uses }) => names(uses, change));

/** Whether a change cannot be put down to particular test files. */
export function reachesAll(change: Change, record: FileRecord): boolean {
  const name = basename(change.path);
  if (SETTINGS.test(name) || reaches(change, record.shared)) return true;
  if (TEST_FILE.test(name) && change.kind !== "was removed") return false;
  // Any other file that comes or goes can change what an import or a glob finds.
  return change.kind !== "changed" || !(PROSE.test(name) || isUsed(change, record));
}
