import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Limits } from "../system/capture.ts";
import { isFile, readText } from "../system/files.ts";
import { git, untrackedIn, withoutRepository } from "../system/git.ts";
import { needingRoom } from "../system/scratch.ts";
import { BorrowedFiles } from "./borrowed-files.ts";

export interface CopyOrder {
  top: string;
  copy: string;
  commit: string;
  /** The paths in `top` that differ from the commit. */
  changed: readonly string[];
  ignored: readonly string[];
}

/**
 * Checks a commit out into a repository of its own, which reads the user's objects and writes nothing there.
 * `git archive` would leave out what is marked export-ignore, as tests often are. Returns whether any ignored file was left out.
 */
export const copyCommit = (order: CopyOrder, limits: Limits): Promise<boolean> =>
  needingRoom(dirname(order.copy), () => checkOut(order, limits));

async function checkOut(order: CopyOrder, limits: Limits): Promise<boolean> {
  const { top, copy, commit, ignored } = order;
  const inCopy = (...args: string[]): Promise<string> => git(args, copy, limits, withoutRepository(process.env));

  mkdirSync(copy);
  const store = resolve(top, (await git(["rev-parse", "--git-common-dir"], top, limits)).trim());
  await inCopy("init", "--quiet", "--template=", ...(commit.length > 40 ? ["--object-format=sha256"] : []));
  writeFileSync(join(copy, ".git/objects/info/alternates"), `${join(store, "objects")}\n`);
  writeFileSync(join(copy, ".git/HEAD"), `${commit}\n`);
  // For `git describe`, from which some projects take their version.
  writeFileSync(
    join(copy, ".git/packed-refs"),
    await git(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"], top, limits),
  );
  if (isFile(join(store, "shallow"))) copyFileSync(join(store, "shallow"), join(copy, ".git/shallow"));
  const settings = [
    `core.hooksPath=${join(copy, ".git/no-hooks")}`,
    "core.fsmonitor=false",
    `lfs.storage=${join(store, "lfs")}`,
  ];
  await inCopy(
    ...settings.flatMap((each) => ["-c", each]),
    "read-tree",
    "--reset",
    "-u",
    "--no-recurse-submodules",
    commit,
  );

  const submodules = [...(readText(join(copy, ".gitmodules")) ?? "").matchAll(/^\s*path\s*=\s*(.+?)\s*$/gm)];
  const borrowed = new BorrowedFiles(order, limits.signal);
  for (const path of await untrackedIn(top, [], limits)) await borrowed.addInstalled(path);
  for (const path of [...submodules.map(([, name = ""]) => join(top, name)), ...ignored]) await borrowed.add(path);
  return borrowed.isPartial;
}
