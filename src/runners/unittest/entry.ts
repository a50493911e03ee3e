// How a project starts its tests: `python -m unittest`, Django's `test` command, or a script of its own.
import { basename, join, resolve } from "node:path";
import type { Folder } from "../../project/folder.ts";
import { commandName } from "../../project/scripts/commands.ts";
import { tasksIn } from "../../project/scripts/task-files.ts";
import { commandsIn, type ShellLine } from "../../project/scripts/task-lines.ts";
import { isFolder, readText } from "../../system/files.ts";
import { pytestConfigsIn } from "../python/detect.ts";

export interface Entry {
  /** What follows `python` and its own flags: `-m` and a module, or a script, then their arguments. */
  args: string[];
  pythonFlags: string[];
  env: Record<string, string>;
  cwd: string;
  isDjango: boolean;
  /** The project wrote what starts the tests, so it may run several suites. */
  isOwnScript: boolean;
  /** For `assay doctor`. */
  reason: string;
}

const TEST_SCRIPT = /^(run_?tests?|test_?runner)\.py$/;
const TEST_MODULE = /(^|\.)(run_?)?tests?$/;
const DJANGO = /\bdjango\b/;

/** The first of the project's tasks that runs any tests. */
export interface TestTask {
  name: string;
  usesPytest: boolean;
  /** The commands that start unittest or Django's runner. None if the task also runs pytest. */
  entries: Entry[];
  /** Its other commands that test something. */
  others: string[];
}

export const testTaskOf = (folder: Folder): TestTask | undefined =>
  folder.memo(testTaskOf, () => {
    const isConfigured = [folder, folder.at("tests")].flatMap(pytestConfigsIn).length > 0;
    for (const { name, lines, isForCi } of tasksIn(folder)) {
      const commands = lines.filter((line) => /test|fail-under/.test(line)).flatMap((line) => commandsIn(line, folder));
      const moduleOf = ({ words }: ShellLine): string => pythonArguments(words).args[1] ?? "";
      if (commands.some((each) => /^py\.?test$/.test(moduleOf(each))))
        return { name, usesPytest: true, entries: [], others: [] };
      const all = commands.flatMap((command) => entryOf(command, `${name} runs`) ?? []);
      const entries = [...new Map(all.map((entry) => [JSON.stringify(entry), entry])).values()];
      // A job of CI may be a smoke test, beside one that runs every test through a script.
      if (entries.length === 0 || (isForCi && (isConfigured || entries.some(namesTests)))) continue;
      const isOther = (each: ShellLine): boolean =>
        moduleOf(each) === "doctest" || each.words.some((word) => word.startsWith("--fail-under"));
      return { name, usesPytest: false, entries, others: commands.filter(isOther).map(({ words }) => words.join(" ")) };
    }
    return undefined;
  });

const namesTests = ({ args: [, module, ...rest] }: Entry): boolean =>
  module === "unittest" && !rest.includes("discover") && rest.some((word) => !word.startsWith("-"));

/** A `manage.py` or a test script that no task file names. */
export function usualScript(folder: Folder): Entry | undefined {
  const commands = [
    ["manage.py", "."],
    ["runtests.py", "."],
    ["manage.py", "tests"],
  ].map(([script = "", cwd = ""]) => ({
    ...{ words: ["python", script, ...(script === "manage.py" ? ["test"] : [])], env: {} },
    cwd: resolve(folder.path, cwd),
  }));
  return commands.map((each) => entryOf(each, "the usual command is")).find((entry) => entry?.isDjango);
}

/** A command as the arguments that `python` would get, without `uv run`, `coverage run` and their kin. */
function pythonArguments([program = "", ...rest]: readonly string[]): Pick<Entry, "args" | "pythonFlags"> {
  const name = commandName(program);
  const isStart = (word: string): boolean => /^(-m|python[\d.]*|coverage|py\.?test|django-admin)$|\.py$/.test(word);
  const from = (words: readonly string[]): string[] =>
    words.some(isStart) ? words.slice(words.findIndex(isStart)) : [];
  if (/^(uv|poetry|pdm|pipenv|hatch|coverage\d?)$/.test(name) && rest[0] === "run") {
    const words = from(rest);
    return pythonArguments(words[0] === "-m" ? ["python", ...words] : words);
  }
  if (program.endsWith(".py") && name !== "django-admin.py") return { args: [program, ...rest], pythonFlags: [] };
  if (/^py\.?test$|^django-admin/.test(name))
    return { args: ["-m", name.replace(/-admin.*/, ""), ...rest], pythonFlags: [] };
  if (!/^(python|pypy)[\d.]*$/.test(name)) return { args: [], pythonFlags: [] };
  // `-Im` is two flags.
  const words = rest.flatMap((word) => (/^-[bBIsu]+m$/.test(word) ? [word.slice(0, -1), "-m"] : word));
  const args = from(words);
  // Isolated mode would hide Assay's reporter.
  const pythonFlags = words.slice(0, words.length - args.length).filter((flag) => !/^-[bBsu]*[IE]/.test(flag));
  return args[1] === "coverage" ? { ...pythonArguments(args.slice(1)), pythonFlags } : { args, pythonFlags };
}

function entryOf({ words, env, cwd }: Pick<ShellLine, "words" | "env" | "cwd">, place: string): Entry | undefined {
  const { args, pythonFlags } = pythonArguments(words);
  const [first = "", second = ""] = args;
  const module = first === "-m" ? second : undefined;
  const path = resolve(cwd, module?.replaceAll(".", "/") ?? first);
  const source = (module ? [`${path}.py`, join(path, "__main__.py")] : [path]).map(readText).find(Boolean) ?? "";
  const isOwnScript = module ? TEST_MODULE.test(module) : TEST_SCRIPT.test(basename(first));
  const isDjango = module === "django" || ((isOwnScript || first.endsWith(".py")) && DJANGO.test(source));
  const startsTests = isOwnScript
    ? /\b(django|unittest|runtests)\b/.test(source) && !/\b(pytest|subprocess)\b/.test(source)
    : module === "unittest" || (isDjango && args.includes("test"));
  const settings = env.DJANGO_SETTINGS_MODULE ? ` with ${env.DJANGO_SETTINGS_MODULE}` : "";
  const reason = `${place} python ${args.join(" ")}${settings}`;
  return startsTests && isFolder(cwd) ? { args, pythonFlags, env, cwd, isDjango, isOwnScript, reason } : undefined;
}
