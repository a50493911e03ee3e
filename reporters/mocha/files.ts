import { readdirSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { RunEvent } from "../../protocol/events.ts";
import { Selection } from "../../protocol/selection.ts";
import { describe, reported } from "./problems.ts";
import { type Mocha, type MochaSettings, testsIn } from "./types.ts";

const TEST_FILE = /((^|[\\/])(tests?|specs?|__tests__)[\\/].*|[._-](test|spec))(?<!\.d)\.[cm]?[jt]sx?$/;
const NOT_TESTS = /^(\.|node_modules$|fixtures$)/;

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Adds the files asked for, and a placeholder: Mocha takes it for an error when no file matches. */
export function extendSpec({ options }: Mocha, { paths, events, keepsOwnFiles }: MochaSettings): void {
  const files = keepsOwnFiles ? [] : paths.filter((path) => !isFolder(path));
  options.spec?.push(events, ...files.map((path) => relative("", path)));
}

/** Mocha adds named files to its configured ones. Here they replace them, except for the set-up files of `--file`. */
export function narrowFiles(mocha: Mocha, settings: MochaSettings): void {
  const selection = new Selection(settings);
  const setup = new Set(mocha.options.file?.map((file) => resolve(file)));
  const kept = mocha.files.filter((file) => file !== settings.events && (setup.has(file) || selection.keepsFile(file)));
  const unconfigured = settings.paths.filter(isFolder).filter((folder) => {
    const inside = new Selection({ paths: [folder], names: {} });
    return !settings.keepsOwnFiles && !kept.some((file) => inside.keepsFile(file));
  });
  mocha.files = [...new Set([...kept, ...unconfigured.flatMap(testFilesIn)])];
}

/** Only files that look like tests, because loading a file runs it. */
function testFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (NOT_TESTS.test(entry.name)) return [];
    if (entry.isDirectory()) return testFilesIn(path);
    return TEST_FILE.test(relative("", path)) ? [path] : [];
  });
}

/** Loads files one by one, to name every broken one. As Mocha would, it then runs nothing if any is. */
export async function loadEach(
  mocha: Mocha,
  load: () => Promise<void>,
  { listing }: MochaSettings,
  send: (event: RunEvent) => void,
): Promise<void> {
  const { files } = mocha;
  const errors: unknown[] = [];
  for (const file of files) {
    send({ type: "loading", file });
    mocha.files = [file];
    try {
      await load();
    } catch (error) {
      errors.push(error);
      send({ type: "result", file, outcome: "error", phase: "load", problem: describe(error) });
      // Otherwise the next file's tests would land in the suite that this one left open.
      mocha.ui(mocha.options.ui);
    }
    send({ type: "loaded", file });
  }
  mocha.files = files;
  if (errors.length === 0 || listing) return;
  if (!mocha.isWorker) {
    send({ type: "selected", count: testsIn(mocha.suite).length });
    send({ type: "stopped", reason: "Mocha runs no test until every file loads." });
    send({ type: "end", reachedAll: false });
  }
  throw reported(errors[0]);
}
