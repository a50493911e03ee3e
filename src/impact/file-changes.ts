// The units that a changed path or variable stands for.

import { basename, dirname, join, sep } from "node:path";
import type { Knowledge } from "./knowledge.ts";
import { attribute, stemOf } from "./mentions.ts";
import type { Change } from "./snapshot.ts";
import { ANY_FILE, fileOf, OWN_FILES, SESSION, UNUSED_SOURCES, unit } from "./units.ts";
import { isOfTheCaller } from "./variables.ts";

const PYTHON = /\.py$/;
const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
const OF_PYTHON =
  /\.py[ic]?$|^(pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|(uv|poetry|pdm)\.lock|requirements.*\.txt)$/;
const OF_JAVASCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$|^(package(-lock)?\.json|[jt]sconfig.*\.json|pnpm-.*|yarn\.lock)$/;
/** Tools look for these and remember them, so the test that was seen to read one is not its only user. */
const SETTINGS = /^(\.|package\.json$|[jt]sconfig.*\.json$|(pyproject|pytest)\.toml$|setup\.cfg$|(tox|pytest)\.ini$)/;
const MORE_SETTINGS = /\.(config|workspace)\.|[.-]lock(\.|b?$)|\.(so|pyd|pth|node)$/;
/** For people, and for tools other than the runner. No test depends on one unless it was seen to. */
const PROSE =
  /\.(md|rst|adoc|pyi)$|^(LICEN[SC]E|AUTHORS|NOTICE|CHANGES|CHANGELOG|README)\b|^\.(git\w+|editorconfig|pre-commit-.*)$/;
const HIDDEN_TOOL_FOLDER = /(^|\/)\.(github|gitlab|circleci|devcontainer|vscode|idea|claude|cursor|changeset)(\/|$)/;

export interface Surroundings {
  /** Whether git ignores a path. */
  isIgnored(path: string): boolean;
  /** Whether the project's settings say that a path always reruns everything. */
  rerunsAll(path: string): boolean;
  /** A path as a reply shows it. */
  shown(path: string): string;
}

export const isSource = (path: string, grain: Knowledge["grain"]): boolean =>
  (grain === "file" ? JAVASCRIPT : PYTHON).test(path);

const isOfOtherLanguage = (path: string, grain: Knowledge["grain"]): boolean =>
  grain === "file"
    ? OF_PYTHON.test(basename(path))
    : OF_JAVASCRIPT.test(basename(path)) || path.includes(`${sep}node_modules${sep}`);

const isProse = (path: string, at: Surroundings): boolean =>
  PROSE.test(basename(path)) || HIDDEN_TOOL_FOLDER.test(at.shown(path));

/** Whether the runner would find the same tests as before, without being asked. */
export function cannotBringTests(
  { path, kind, isExtra }: Change,
  { grain, outlines }: Knowledge,
  at: Surroundings,
): boolean {
  if (isOfOtherLanguage(path, grain)) return true;
  // Python has yet to say what changed in it.
  if (outlines.has(path)) return grain === "file" && kind === "changed";
  // A file that is prose to people may be a doctest.
  return Boolean(isExtra) || (isProse(path, at) && (kind === "changed" || grain === "file"));
}

/** `used` is every unit that anything reached. The edits within a source file are found from its outline. */
export function unitsOfChange(change: Change, known: Knowledge, used: ReadonlySet<string>, at: Surroundings): string[] {
  const { path, kind, isExtra } = change;
  const { grain } = known;
  if (kind === "has other entries") return [unit.list(path)];
  const cameOrWent = kind === "was added" || kind === "was removed";
  const units = [unit.read(path), unit.collect(path), unit.list(path)];
  // Finding a module is no use of what it says.
  if (cameOrWent || !isSource(path, grain)) units.push(unit.stat(path));
  if (cameOrWent) units.push(unit.list(dirname(path)));
  // The code that ran may not be the code that was outlined.
  if (kind === "changed during the last run" && known.outlines.has(path)) units.push(SESSION);
  if (isExtra) return units;
  units.push(ANY_FILE);
  if (at.rerunsAll(path)) units.push(SESSION);
  if (isOfOtherLanguage(path, grain)) return units;
  if (!isProse(path, at) && !(at.isIgnored(path) && !isSource(path, grain))) units.push(OWN_FILES);
  const isUnused = !known.outlines.has(path) && !used.has(unit.read(path)) && !at.isIgnored(path);
  if (kind === "changed" && isSource(path, grain) && isUnused) units.push(UNUSED_SOURCES);
  if (concernsAll(change, grain, used, at)) units.push(SESSION);
  return cameOrWent ? [...units, ...importsOf(change, known, used)] : units;
}

function concernsAll(change: Change, grain: Knowledge["grain"], used: ReadonlySet<string>, at: Surroundings): boolean {
  const { path, kind, isFolder } = change;
  const name = basename(path);
  if (isFolder || isProse(path, at)) return false;
  if (/^\.env|\.(so|pyd|node)$/.test(name) || path.includes(`${sep}node_modules${sep}`)) return true;
  if (at.isIgnored(path)) return false;
  if (SETTINGS.test(name) || MORE_SETTINGS.test(name)) return true;
  // A plugin may fail a whole run for the snapshots that a test file has left behind.
  const snapshots = join(dirname(path), "__snapshots__");
  if (kind === "was removed" && grain !== "file" && isSource(path, grain))
    return [...used].some((each) => fileOf(each).startsWith(snapshots));
  if (kind === "was added") return path.includes(`${sep}__mocks__${sep}`);
  // Compiled code reads files unseen, though not a runner's snapshots.
  return !isSource(path, grain) && !name.endsWith(".snap") && !used.has(unit.read(path));
}

/** A file that comes or goes can change what an import finds. */
function importsOf({ path, isFolder }: Change, { grain }: Knowledge, used: ReadonlySet<string>): string[] {
  const stem = stemOf(path);
  if (grain !== "file") return isFolder || isSource(path, grain) ? [...attribute(stem), unit.imports(`.${stem}`)] : [];
  if (isFolder) return [];
  const place = (file: string): string => file.replace(/([\\/]index)?\.[^.\\/]*$/, "");
  const rivals = [...used].filter((each) => /^(module|read)\0/.test(each) && place(fileOf(each)) === place(path));
  return [`./${stem}`, "./*", ...rivals];
}

export function unitsOfVariable(name: string): string[] {
  if (!isOfTheCaller(name)) return [SESSION];
  const programs = /^path$/i.test(name) ? [ANY_FILE, ...attribute("which")] : [];
  return [...attribute(name), `variable\0.${name}`, ...programs];
}
