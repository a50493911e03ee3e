import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { attempt, entriesOf, isFolder, readJson, readText, realPath } from "../system/files.ts";

/** Where an interpreter's environment keeps its packages. */
export function packageFolders(python: string): string[] {
  const prefix = dirname(dirname(python));
  const versions = entriesOf(join(prefix, "lib")).filter(({ name }) => /^(python|pypy)\d/.test(name));
  const onPosix = versions.map(({ name }) => join(prefix, "lib", name));
  const parents = [...onPosix, join(prefix, "Lib"), join(dirname(python), "Lib")];
  return parents.map((parent) => join(parent, "site-packages")).filter(isFolder);
}

const installed = (python: string, ending: string): string[] =>
  packageFolders(python).flatMap((folder) =>
    entriesOf(folder).flatMap(({ name }) => (name.endsWith(ending) ? join(folder, name) : [])),
  );

/** The folder that each installed package has about itself. */
export const installRecords = (python: string): string[] => installed(python, ".dist-info");

function localInstalls(python: string, areEditable: boolean): string[] {
  return installRecords(python).flatMap((info) => {
    const source = readJson<{ url: string; dir_info?: { editable?: boolean } }>(join(info, "direct_url.json"));
    return source?.dir_info && Boolean(source.dir_info.editable) === areEditable
      ? (attempt(() => realPath(fileURLToPath(source.url))) ?? [])
      : [];
  });
}

/** The local folders that were installed as a snapshot of the day, and not as editable. */
export const snapshotInstalls = (python: string): string[] => localInstalls(python, false);

export const editableInstalls = (python: string): string[] => localInstalls(python, true);

/** The folders that editable installs put on Python's path. */
export const editableFolders = (python: string): string[] =>
  installed(python, ".pth")
    .flatMap((file) => readText(file)?.split(/\r?\n/) ?? [])
    .filter((line) => isAbsolute(line) && !line.includes("site-packages"));
