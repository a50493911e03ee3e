import { basename } from "node:path";
import type { Folder } from "../../project/folder.ts";
import { Confidence } from "../runner.ts";

/** Matched as text, so that a config that does not parse is still found and pytest can say what is wrong with it. */
const PYTEST_CONFIGS = new Map([
  ["pytest.ini", /^/],
  [".pytest.ini", /^/],
  ["pytest.toml", /^/],
  [".pytest.toml", /^/],
  ["pyproject.toml", /^\s*\[\s*tool\.pytest\b/m],
  ["tox.ini", /^\[pytest\]/m],
  ["setup.cfg", /^\[tool:pytest\]/m],
]);
const PACKAGE_FILE = /^(pyproject\.toml|setup\.(py|cfg)|Pipfile|manage\.py)$/;
const TEST_FOLDER = /^test(s|ing)?$/;

/** The text of the files in a folder that configure pytest. */
export const pytestConfigsIn = (folder: Folder): string[] =>
  [...PYTEST_CONFIGS].flatMap(([name, sign]) =>
    folder.has(name) && sign.test(folder.text(name)) ? folder.text(name) : [],
  );

/** How sure it is that a folder is a Python package. Only a config for pytest makes that certain. */
export function packageConfidence(folder: Folder): Confidence {
  // A config beside the tests is found by pytest itself, and the code under test lies further up.
  if (TEST_FOLDER.test(basename(folder.path))) return Confidence.none;
  if (pytestConfigsIn(folder).length > 0) return Confidence.configured;
  return folder.has(PACKAGE_FILE) ? Confidence.possible : Confidence.none;
}
