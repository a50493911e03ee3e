import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { runCommand } from "../lib/command.mjs";
import { pythonOf } from "./copy.mjs";

/**
 * Every edit that can be made to the source under `folder`, and to the tests.
 * @param {string} root
 * @param {string} folder
 * @returns {Promise<import("../lib/seeded-edits.mjs").SeededEdit[]>}
 */
export async function pythonEdits(root, folder) {
  const { output } = await runCommand(
    pythonOf(root),
    [fileURLToPath(new URL("edits.py", import.meta.url)), folder],
    root,
  );
  /** @param {string} glob */
  const find = (glob) => globSync(glob, { cwd: root, ignore: ["**/__pycache__/**", "**/toml-test/**"] }).sort();
  const [sources, tests] = [find(`${folder}/**/*.py`), find("tests/**/test_*.py")];
  /** @param {string} file @param {string} prefix */
  const beside = (file, prefix) => join(dirname(file), prefix + basename(file));
  /** @param {string} file */
  const atEnd = (file) => ({ file, start: readFileSync(join(root, file)).length });
  return [
    ...JSON.parse(output),
    ...sources.flatMap((file) => [
      { kind: "removed file", file, text: null },
      { kind: "added module", file: beside(file, "seeded_"), text: "def seeded(value):\n    return value + 1\n" },
    ]),
    ...tests.flatMap((file) => [
      { kind: "added test", ...atEnd(file), text: "\n\ndef test_seeded():\n    assert 1 + 1 == 2\n" },
      { kind: "new file", file: beside(file, "test_seeded_"), text: "def test_seeded():\n    assert False\n" },
    ]),
    ...find("tests/**/*")
      .filter((file) => !file.endsWith(".py"))
      .map((file) => ({ kind: "data file", file, text: "seeded" })),
  ];
}
