// Whether a Python package's tests are for unittest rather than pytest.

import { basename, join } from "node:path";
import type { Folder } from "../../project/folder.ts";
import { packageFolders } from "../../project/installed-python.ts";
import { canImport } from "../../project/python.ts";
import { variablesFor } from "../../project/settings.ts";
import { isFolder, readText } from "../../system/files.ts";
import type { Place } from "../../trees/tree.ts";
import { packageConfidence, pytestConfigsIn } from "../python/detect.ts";
import { PYTHON } from "../python/language.ts";
import { holdsTestCases, isOnlyForUnittest, PYTEST_NAME, testFilesOf } from "../python/test-files.ts";
import { Confidence, type Detection } from "../runner.ts";
import { ownCommand, usualScript } from "./entry.ts";

const FOR_DJANGO = /DJANGO_SETTINGS_MODULE|--ds\b/;
const SETS_DJANGO_UP = /DJANGO_SETTINGS_MODULE|django\.setup\(|settings\.configure\(/;
const PLAIN_TEST = /^(async )?def test\w*\(|^class Test\w*(\((object)?\))?:/m;

export const detect = (folder: Folder): Detection => ({
  // Which folders are packages is the same for both runners.
  confidence: packageConfidence(folder) > Confidence.none ? Confidence.possible : Confidence.none,
  takesOver,
});

/** The files whose tests are plain functions or classes, which only pytest runs. */
export function isOnlyForPytest(file: string): boolean {
  const text = PYTEST_NAME.test(basename(file)) ? (readText(file) ?? "") : "";
  return PLAIN_TEST.test(text) && !holdsTestCases(file) && !/\bself\.assert[A-Z]|\bload_tests\b/.test(text);
}

async function takesOver(place: Place, interpreter?: string): ReturnType<Required<Detection>["takesOver"]> {
  const { folder } = place;
  async function isInstalled(module: string): Promise<boolean> {
    const { path } = await PYTHON.interpreter(place, interpreter);
    const isThere = packageFolders(path).some((each) => isFolder(join(each, module)));
    return isThere || canImport(module, path, folder, place.limits);
  }
  /** Nothing that pytest would have run is dropped. */
  async function leaving(reason: string, isForPytest = isOnlyForPytest) {
    const files = testFilesOf(folder).filter(isForPytest);
    return { reason, except: files.length > 0 && (await isInstalled("pytest")) ? files : [] };
  }

  const own = ownCommand(folder);
  if (own) return leaving(own.reason);
  const configs = [folder, folder.at("tests")].flatMap(pytestConfigsIn);
  const script = usualScript(folder);
  if (script && (configs.length === 0 || folder.has("manage.py"))) {
    const isSetUp =
      configs.some((text) => FOR_DJANGO.test(text)) ||
      [folder, ...folder.children].some((each) => SETS_DJANGO_UP.test(each.text("conftest.py"))) ||
      (Boolean({ ...folder.project.env, ...variablesFor(folder) }.DJANGO_SETTINGS_MODULE) &&
        (await isInstalled("pytest_django")));
    return isSetUp ? undefined : leaving(script.reason);
  }
  if (configs.length > 0) return undefined;

  const files = testFilesOf(folder);
  const missed = files.find(isOnlyForUnittest);
  // A file with both kinds of test stays with pytest, which runs both.
  const isForPytest = (file: string): boolean =>
    PYTEST_NAME.test(basename(file)) && PLAIN_TEST.test(readText(file) ?? "");
  if (missed) return leaving(`pytest would miss ${folder.project.relative(missed)}`, isForPytest);
  if ((await isInstalled("pytest")) || !files.some(holdsTestCases) || files.some(isOnlyForPytest)) return undefined;
  return { reason: "its tests are TestCases, and pytest is not installed", except: [] };
}
