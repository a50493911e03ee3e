// Whether a Python package's tests are for unittest rather than pytest.

import { basename, join, relative } from "node:path";
import { cut } from "../../model/text.ts";
import type { Folder } from "../../project/folder.ts";
import { packageFolders } from "../../project/installed-python.ts";
import { canImport } from "../../project/python.ts";
import { variablesFor } from "../../project/settings.ts";
import { isFolder, readText } from "../../system/files.ts";
import type { Place } from "../../trees/tree.ts";
import type { ScriptStep } from "../job.ts";
import { packageConfidence, pytestConfigsIn } from "../python/detect.ts";
import { PYTHON } from "../python/language.ts";
import { holdsTestCases, isOnlyForUnittest, PYTEST_NAME, testFilesOf } from "../python/test-files.ts";
import { Confidence, type Detection, type Takeover } from "../runner.ts";
import { type Entry, testTaskOf, usualScript } from "./entry.ts";

const FOR_DJANGO = /DJANGO_SETTINGS_MODULE|--ds\b/;
const SETS_DJANGO_UP = /DJANGO_SETTINGS_MODULE|django\.setup\(|settings\.configure\(/;

export const detect = (folder: Folder): Detection => ({
  // Which folders are packages is the same for both runners.
  confidence: packageConfidence(folder) > Confidence.none ? Confidence.possible : Confidence.none,
  takesOver,
});

/** Whether a file has tests that are plain functions or classes, which only pytest runs. */
export function holdsPlainTests(file: string): boolean {
  const text = PYTEST_NAME.test(basename(file)) ? (readText(file) ?? "") : "";
  const isForUnittest = /\b(unittest|self\.assert[A-Z]|self\.client\b|load_tests\b)|\w*TestCase\b/.test(text);
  if (!isForUnittest && !holdsTestCases(file)) return /^\s*(async )?def test/m.test(text);
  // Beside TestCases, a function that takes arguments may be a helper or a view.
  const parameters = /^(import|from) pytest\b/m.test(text) ? "" : "\\s*\\)";
  const hasFunction = new RegExp(`^(async )?def test(?!_suite\\b|_main\\b)\\w*\\(${parameters}`, "m").test(text);
  return (
    hasFunction ||
    (!holdsTestCases(file) && !/self\.assert[A-Z]/.test(text) && /^(async )?def test_|^class Test\w*:/m.test(text))
  );
}

async function takesOver(place: Place, interpreter?: string): Promise<Takeover | undefined> {
  const { folder } = place;
  async function isInstalled(module: string): Promise<boolean> {
    const { path } = await PYTHON.interpreter(place, interpreter);
    const isThere = packageFolders(path).some((each) => isFolder(join(each, module)));
    return isThere || canImport(module, path, folder, place.limits);
  }
  /** Plain tests stay with pytest. It runs the `TestCase`s in their files too, unless those need Django. */
  async function through({ reason, isDjango }: Entry, steps?: ScriptStep[]): Promise<Takeover> {
    const needsDjango = (file: string): boolean =>
      isDjango && /^class \w+\(\s*(?!object\b)\w/m.test(readText(file) ?? "");
    const files = testFilesOf(folder).filter((file) => holdsPlainTests(file) && !needsDjango(file));
    return { reason, steps, except: files.length > 0 && (await isInstalled("pytest")) ? files : undefined };
  }

  const task = testTaskOf(folder);
  if (task?.entries[0]) return through(task.entries[0], stepsOf(task.entries, folder));
  const configs = [folder, folder.at("tests")].flatMap(pytestConfigsIn);
  const conftests = [folder, ...folder.children].map((each) => each.text("conftest.py"));
  const script = usualScript(folder);
  if (script && (configs.length === 0 || folder.has("manage.py"))) {
    const hasVariable = Boolean({ ...folder.project.env, ...variablesFor(folder) }.DJANGO_SETTINGS_MODULE);
    const isSetUp =
      configs.some((text) => FOR_DJANGO.test(text)) ||
      conftests.some((text) => SETS_DJANGO_UP.test(text)) ||
      ((hasVariable || task?.usesPytest) && (await isInstalled("pytest_django")));
    return isSetUp ? undefined : through(script);
  }
  if (configs.length > 0) return undefined;

  const files = testFilesOf(folder);
  const missed = files.filter(isOnlyForUnittest);
  if (!(await isInstalled("pytest"))) {
    const isOnlyPlain = (file: string): boolean => holdsPlainTests(file) && !holdsTestCases(file);
    if (missed.length === 0 && (!files.some(holdsTestCases) || files.some(isOnlyPlain))) return undefined;
    return { reason: "its tests are TestCases, and pytest is not installed" };
  }
  if (!missed[0]) return undefined;
  const usesPytest = (file: string): boolean => holdsPlainTests(file) || /\bpytest\b/.test(readText(file) ?? "");
  const isShared = task?.usesPytest || conftests.some(Boolean) || files.some(usesPytest);
  return { reason: `pytest would miss ${folder.project.relative(missed[0])}`, only: isShared ? missed : undefined };
}

function stepsOf(entries: readonly Entry[], folder: Folder): ScriptStep[] | undefined {
  if (entries.length < 2) return undefined;
  return entries.map(({ env, args, cwd }, index) => {
    const variables = Object.entries(env).filter(([name, value]) => entries.some((each) => each.env[name] !== value));
    const words = [...variables.map((pair) => pair.join("=")), ...args.slice(args[0] === "-m" ? 1 : 0)];
    const place = cwd === folder.path ? "" : `cd ${relative(folder.path, cwd)} && `;
    const command = cut(place + words.join(" ").replaceAll(folder.path, "."), 80);
    return { folder: folder.path, cwd: folder.path, index, command, signature: command, isPlain: false };
  });
}
