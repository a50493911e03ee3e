// Tells from what is on disk whether a folder is in a project.

import { homedir, tmpdir } from "node:os";
import { basename } from "node:path";
import type { Folder } from "../project/folder.ts";
import { isNamedAs } from "../project/ignore.ts";
import { RUNNERS } from "../runners/registry.ts";
import { Confidence, looksLikeTest } from "../runners/runner.ts";
import { attempt, isInside, realPath } from "../system/files.ts";
import { DEEPEST_TEST, detect } from "./packages.ts";

/** A client may start a server in a folder of any size. */
const MOST_FOLDERS = 2000;
const DEEPEST_INNER_PROJECT = 2;
const LANGUAGES = [...new Set(RUNNERS.map(({ language }) => language))];

/** Whether the folder or one above it has a repository, a manifest, a runner's config or tests. */
export function isInProject(folder: Folder): boolean {
  // A stray package.json gives no reason to stay in the home folder, but a container may keep its project there.
  if (isShared(folder)) return confidenceIn(folder) >= Confidence.configured || hasOwnTests(folder);
  const around = folder.upwards("").filter((each) => !isShared(each));
  return around.some((each) => isMarked(each) || hasOwnTests(each)) || hasTestsBelow(folder);
}

/** Whether it has projects inside, such as a `backend` and a `frontend`. So has an editor's installation. */
export const holdsProjects = (folder: Folder): boolean =>
  !isShared(folder) && folder.innerPackages(isMarked, DEEPEST_INNER_PROJECT).length > 0;

/** The home and temporary folders, and those above them, hold unrelated things. A repository there is for dotfiles. */
const isShared = ({ path }: Folder): boolean =>
  !basename(path) || [attempt(homedir), tmpdir()].some((shared) => shared && isInside(realPath(shared), path));

const confidenceIn = (folder: Folder): number =>
  Math.max(...RUNNERS.map((runner) => detect(runner, folder).confidence));

const isMarked = (folder: Folder): boolean =>
  folder.has(/^\.(git|hg|svn)$/) || folder.isPackage || confidenceIn(folder) > Confidence.none;

const isTest = (file: string): boolean => LANGUAGES.some((language) => looksLikeTest(language, file));

function hasOwnTests(folder: Folder): boolean {
  const testFolders = folder.children.filter(({ path }) => isNamedAs(basename(path), "tests"));
  return [folder, ...testFolders].some(({ files }) => files.some(isTest));
}

/** The tests of a project inside the folder are not the folder's. */
function hasTestsBelow(folder: Folder): boolean {
  let seen = 0;
  for (const file of folder.walk(DEEPEST_TEST, (each) => ++seen > MOST_FOLDERS || isMarked(each)))
    if (isTest(file) || LANGUAGES.some(({ standsAlone }) => standsAlone?.(file, folder.project))) return true;
  return false;
}
