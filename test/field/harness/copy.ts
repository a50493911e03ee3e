import * as fs from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { Project } from "../../support/index.ts";
import type { Edit, FieldProject } from "./field-project.ts";
import { installed, NO_TELEMETRY, pathWithTools } from "./install.ts";

const DEPENDENCIES = /(^|\/)(node_modules|\.venv|\.yarn)\//;
/** Launchers and editable installs, which hold the project's absolute path. */
const HOLDS_PATH = /(^\.venv\/bin|node_modules\/\.bin)\/[^/]+$|site-packages\/([^/]+\.pth|__editable__[^/]+)$/;

/** A clean, committed copy of the installed project, removed when the test ends. */
export function cleanCopy(field: FieldProject): Project {
  const project = new Project({}, []);
  copyTree(installed(field), project.root, picomatch([".git", ...(field.without ?? [])], { dot: true }));
  project.write(field.files ?? {});

  // Runners keep caches in the temporary folder, and one side must not warm the other's.
  const temporary = join(project.scratch, "tmp");
  fs.mkdirSync(temporary);
  Object.assign(project.env, NO_TELEMETRY, { TMPDIR: temporary, PATH: pathWithTools(project.env.PATH) });

  project.run("git", "init", "--quiet");
  project.write({ ".git/info/exclude": "node_modules\n.venv\n.yarn\n__pycache__\n" });
  project.run("git", "add", "--all");
  project.run("git", "commit", "--quiet", "--message=As installed");
  return project;
}

export function applyEdit(project: Project, { file, from, to }: Edit): void {
  const parts = project.read(file).split(from);
  if (parts.length !== 2) throw new Error(`${file} has ${parts.length - 1} places for the edit, not one: ${from}`);
  project.write({ [file]: parts.join(to) });
}

/** Dependencies are hard links: unlike a linked folder, they are inside the project as far as any tool can tell. */
function copyTree(from: string, to: string, isLeftOut: (path: string) => boolean, folder = ""): void {
  for (const entry of fs.readdirSync(join(from, folder), { withFileTypes: true })) {
    const path = folder + entry.name;
    const [source, target] = [join(from, path), join(to, path)];
    const isDependency = DEPENDENCIES.test(path);
    if (!isDependency && isLeftOut(path)) continue;
    if (entry.isDirectory()) {
      fs.mkdirSync(target);
      copyTree(from, to, isLeftOut, `${path}/`);
    } else if (entry.isSymbolicLink()) {
      fs.symlinkSync(fs.readlinkSync(source), target);
    } else if (HOLDS_PATH.test(path) && fs.readFileSync(source).includes(from)) {
      fs.writeFileSync(target, fs.readFileSync(source, "utf8").replaceAll(from, to), { mode: 0o755 });
    } else if (!isDependency || !hardLink(source, target)) {
      fs.cpSync(source, target, { preserveTimestamps: true });
    }
  }
}

/** False where the system refuses, as it does between two disks. */
function hardLink(source: string, target: string): boolean {
  try {
    fs.linkSync(source, target);
    return true;
  } catch {
    return false;
  }
}
