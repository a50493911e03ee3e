import { basename, join } from "node:path";
import { entriesOf, readText } from "../../system/files.ts";
import { Claim } from "../runner.ts";

/** Matched as text, so that a config that does not parse is still found and pytest can say what is wrong with it. */
const CONFIGS = new Map([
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

export function claimFolder(folder: string): Claim {
  // A config beside the tests is found by pytest itself, and the code under test lies further up.
  if (TEST_FOLDER.test(basename(folder))) return Claim.none;
  const names = entriesOf(folder).map(({ name }) => name);
  if (names.some((name) => CONFIGS.get(name)?.test(readText(join(folder, name)) ?? ""))) return Claim.configured;
  return names.some((name) => PACKAGE_FILE.test(name)) ? Claim.possible : Claim.none;
}
