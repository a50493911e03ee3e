// Notices when the tests run other code than the copy's, so that a mutant would change nothing.

import { dirname, join, sep } from "node:path";
import { Refusal } from "../../model/refusal.ts";
import { packageFolders } from "../../project/installed-python.ts";
import { findPython } from "../../project/python.ts";
import { isFile, upwards } from "../../system/files.ts";
import { doubtAboutRead } from "../base.ts";
import { escapesFrom } from "../base-runs.ts";
import type { SourceFile } from "./change.ts";
import type { Workspace } from "./workspace.ts";

/** A file that no test loads is only untested, unless the tests may have it from elsewhere. */
export async function refuseOtherCode(workspace: Workspace, loaded: readonly string[]): Promise<void> {
  const { base, change } = workspace.setting;
  const wanted = change.sources.filter(({ isAside, lines }) => !isAside && lines.length > 0);
  const escapes = await escapesFrom(workspace.copy.tree, base);
  for (const source of wanted) {
    const escaped = escapes.find(({ reason }) => reason.includes(` ${source.file} `))?.reason;
    const why = loaded.includes(source.file)
      ? escaped
      : ((await installedCopyOf(source, workspace)) ??
        escapes[0]?.reason ??
        doubtAboutRead(workspace.copy, base.project));
    if (why) throw new Refusal(`Assay cannot show that the tests would load a mutant of ${source.file}: ${why}.`);
  }
}

async function installedCopyOf({ path, language }: SourceFile, { setting }: Workspace): Promise<string | undefined> {
  if (language !== "python") return undefined;
  const { project, top, limits } = setting.base;
  const python = await findPython(project.folder(dirname(path)), limits);
  const above = upwards(dirname(path), top);
  const importRoots = above.slice(above.findIndex((folder) => !isFile(join(folder, "__init__.py"))));
  const names = importRoots.map((folder) => path.slice(folder.length + sep.length));
  const isInstalled = packageFolders(python.path).some((folder) => names.some((name) => isFile(join(folder, name))));
  return isInstalled ? "its package is installed, but not as editable. Install it with pip install -e" : undefined;
}
