import { delimiter, dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { attempt, entriesOf, isFolder, isInside, moved, readText, realPath } from "../system/files.ts";
import { reporterPath } from "../system/installation.ts";
import type { Original } from "./workspace.ts";

/** Where an interpreter's environment keeps its packages. */
export function packageFolders(python: string): string[] {
  const prefix = dirname(dirname(python));
  const versions = entriesOf(join(prefix, "lib")).filter(({ name }) => /^(python|pypy)\d/.test(name));
  const parents = [
    ...versions.map(({ name }) => join(prefix, "lib", name)),
    join(prefix, "Lib"),
    join(dirname(python), "Lib"),
  ];
  return parents.map((parent) => join(parent, "site-packages")).filter(isFolder);
}

const installed = (python: string, ending: string): string[] =>
  packageFolders(python).flatMap((folder) =>
    entriesOf(folder).flatMap(({ name }) => (name.endsWith(ending) ? join(folder, name) : [])),
  );

/** The local folders that were installed as a snapshot of the day, and not as editable. */
export function snapshotInstalls(python: string): string[] {
  return installed(python, ".dist-info").flatMap((info) => {
    const source = attempt(() => JSON.parse(readText(join(info, "direct_url.json")) ?? ""));
    return source?.dir_info && !source.dir_info.editable
      ? (attempt(() => realPath(fileURLToPath(source.url))) ?? [])
      : [];
  });
}

/** Variables with which editable installs lead to the copy: for Python, and for checkers that read its path. */
export function importingFromCopy(env: NodeJS.ProcessEnv, python: string, { top, copy }: Original): NodeJS.ProcessEnv {
  const editable = installed(python, ".pth")
    .flatMap((file) => readText(file)?.split(/\r?\n/) ?? [])
    .filter((line) => isAbsolute(line) && isInside(realPath(line), top) && !line.includes("site-packages"));
  const folders = [...(env.PYTHONPATH?.split(delimiter).filter(Boolean) ?? []), ...editable].map((folder) =>
    isAbsolute(folder) ? moved(realPath(folder), top, copy) : folder,
  );
  const PYTHONPATH = [
    reporterPath("pytest/assay_copy"),
    ...folders.filter((each) => !isAbsolute(each) || isFolder(each)),
  ].join(delimiter);
  return { ...env, PYTHONPATH, ASSAY_COPY: JSON.stringify([top, copy]) };
}
