import { chmodSync, lstatSync, mkdtempSync, readlinkSync, rmSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, Refusal } from "../model/refusal.ts";
import { digest } from "./cache.ts";
import { attempt, entriesOf, realPath } from "./files.ts";
import { log, warn } from "./log.ts";
import { sendSignal } from "./signals.ts";
import { type Guard, guard } from "./watchdog.ts";
import { writeProblem } from "./writing.ts";

const WHOLE = { recursive: true, force: true, maxRetries: 3 };
/** A folder is named after its owner: the host, then the pid. */
const NAME = /^assay-([\da-f]{8})-([1-9]\d*)-[A-Za-z\d]{6}$/;
/** Twice the longest timeout. */
const ABANDONED_MS = 2 * 24 * 60 * 60 * 1000;

const guards = new Map<string, Guard>();

/** Containers and sandboxes can share a temporary folder, and a pid of one means nothing in another. */
const thisHost = (): string =>
  digest(`${attempt(hostname)} ${attempt(() => readlinkSync("/proc/self/ns/pid"))}`).slice(0, 8);

const cannotWrite = (why: string): Refusal =>
  new Refusal(
    `The temporary folder ${tmpdir()} cannot be written (${why}). Make room there, or set TMPDIR to another.`,
  );

/** A private folder, which goes even if Assay is killed. */
export function makeScratch(): string {
  try {
    const folder = realPath(mkdtempSync(join(tmpdir(), `assay-${thisHost()}-${process.pid}-`)));
    guards.set(folder, guard({ folder }));
    return folder;
  } catch (error) {
    throw cannotWrite(messageOf(error).replace(/, mkdtemp .*/s, ""));
  }
}

/** Never throws: the answer matters more than the folder. */
export function removeScratchSync(folder: string): void {
  try {
    removeFolder(folder);
  } catch (error) {
    warn(`${folder} could not be removed: ${messageOf(error)}`);
  }
  guards.get(folder)?.release();
  guards.delete(folder);
}

/** For one that may be large. */
export async function removeScratch(folder: string): Promise<void> {
  await rm(folder, WHOLE).catch(() => {});
  removeScratchSync(folder);
}

function removeFolder(folder: string): void {
  try {
    rmSync(folder, WHOLE);
  } catch {
    makeWritable(folder);
    rmSync(folder, WHOLE);
  }
}

/** Nothing can be deleted from a folder that is read-only. */
function makeWritable(folder: string): void {
  attempt(() => chmodSync(folder, 0o700));
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}

/** Refuses the outcome of `work` if it leaves `folder` full, since programs lose output there without saying so. */
export async function needingRoom<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const [outcome] = await Promise.allSettled([(async () => work())()]);
  const problem = writeProblem(folder);
  if (problem) throw cannotWrite(problem);
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}

/** Lends `work` a private folder. */
export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = makeScratch();
  try {
    return await needingRoom(folder, () => work(folder));
  } finally {
    removeScratchSync(folder);
  }
}

/** Removes this user's folders that outlived both their Assay and its watchdog. */
export async function sweepScratch(): Promise<void> {
  const parent = tmpdir();
  for (const name of await readdir(parent).catch(() => [])) {
    const [, host, pid] = NAME.exec(name) ?? [];
    const folder = join(parent, name);
    const stats = host ? attempt(() => lstatSync(folder)) : undefined;
    // Windows has no uid, and gives each user a temporary folder of their own.
    if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) continue;
    const isOrphan = host === thisHost() && sendSignal(Number(pid), 0) === "gone";
    if (!isOrphan && Date.now() - stats.mtimeMs < ABANDONED_MS) continue;
    log("DEBUG", `removing ${folder}, whose owner has ended`);
    await removeScratch(folder);
  }
}
