// The command lines with which a project runs its tests and checks, from the files of the usual task runners.

import { parse as parseToml } from "smol-toml";
import { asCommand, escapeRegExp } from "../../model/text.ts";
import { attempt } from "../../system/files.ts";
import type { Folder } from "../folder.ts";
import { fromRecipes } from "./recipes.ts";
import { type Labelled, unfolded, withoutDash } from "./task-text.ts";
import { fromWorkflow } from "./workflows.ts";

/** Commands that run one after another. */
export interface Task {
  /** The file that it is in. */
  name: string;
  /** What that file calls it. */
  label?: string;
  /** Shell text, with the task runner's own placeholders filled in as far as they can be. */
  lines: string[];
  isForCi?: boolean;
}

const TEST_TASKS = ["test", "tests", "check"];
const RECIPE_FILES = ["Makefile", "justfile", "Justfile"];
/** Shell text for a value that only the task runner can work out. */
const COMPUTED = "$(:)";
const OWN_FOLDER = /\$\(dirname +(-- +)?"?\$\{?(0|BASH_SOURCE(\[0\])?)\}?"?\)/g;

const toolTables = (folder: Folder) => attempt(() => Object(parseToml(folder.text("pyproject.toml")).tool)) ?? {};
const each = (name: string, tasks: Labelled[]): Task[] => tasks.map(([label, lines]) => ({ name, label, lines }));

/** Those that may run the tests. What a developer runs comes before what only CI does. */
export function* tasksIn(folder: Folder): Generator<Task> {
  const isForTests = (label: string): boolean => TEST_TASKS.includes(label);
  for (const name of RECIPE_FILES) {
    const recipes = new Map(fromRecipes(folder, name, isForTests, ""));
    yield { name, lines: TEST_TASKS.map((label) => recipes.get(label)).find(Boolean) ?? [] };
  }
  yield* each("pyproject.toml", fromTaskTables(toolTables(folder), isForTests));
  yield { name: "package.json", lines: textsIn(folder.manifest?.scripts?.test) };
  yield* toxTasks(folder, () => false);
  yield* each("noxfile.py", fromNox(folder.text("noxfile.py"), ""));
  yield* ciTasks(folder, "");
}

/** Those with a name that `isWanted` accepts, tox's default environment, and the jobs of CI. */
export function* namedTasksIn(folder: Folder, isWanted: (label: string) => boolean): Generator<Task> {
  for (const name of RECIPE_FILES) yield* each(name, fromRecipes(folder, name, isWanted, COMPUTED));
  yield* each("pyproject.toml", fromTaskTables(toolTables(folder), isWanted));
  yield* toxTasks(folder, isWanted);
  yield* each("noxfile.py", fromNox(folder.text("noxfile.py"), COMPUTED)).filter(({ label = "" }) => isWanted(label));
  const scripts = folder.at("scripts");
  for (const { name } of scripts.entries)
    if (/^[\w-]+(\.sh)?$/.test(name) && isWanted(name) && /^#!.*sh\b/.test(scripts.text(name)))
      yield {
        name: `scripts/${name}`,
        label: name,
        lines: [unfolded(scripts.text(name)).replace(OWN_FOLDER, () => "$ASSAY_ROOT/scripts")],
      };
  yield* ciTasks(folder, COMPUTED);
}

function* toxTasks(folder: Folder, isWanted: (label: string) => boolean): Generator<Task> {
  for (const name of ["tox.ini", "setup.cfg"]) yield* each(name, fromToxIni(folder.text(name), isWanted));
  const own = attempt(() => parseToml(folder.text("tox.toml")));
  yield* each("tox.toml", fromToxToml(own, isWanted));
  yield* each("pyproject.toml", fromToxToml(toolTables(folder).tox, isWanted));
}

function* ciTasks(folder: Folder, unknown: string): Generator<Task> {
  const workflows = folder.at(".github/workflows");
  for (const { name } of workflows.entries)
    for (const lines of fromWorkflow(workflows.text(name), unknown))
      yield { name: `.github/workflows/${name}`, lines, isForCi: true };
}

/** A task is a line, a list of tasks, or a table with one under a key. PDM's `cmd` may be a list of words. */
function textsIn(value: unknown): string[] {
  if (typeof value === "string") return unfolded(value).split("\n");
  if (Array.isArray(value)) return value.flatMap(textsIn);
  const { cmd, shell, sequence, composite } = Object(value);
  const line = Array.isArray(cmd) ? asCommand(cmd.map(String)) : cmd;
  return [line, shell, sequence, composite].flatMap((each) => (each ? textsIn(each) : []));
}

function fromTaskTables(
  { pdm, poe, taskipy, hatch }: Record<string, Record<string, unknown> | undefined>,
  isWanted: (label: string) => boolean,
): Labelled[] {
  const ofHatch = Object.values(Object(hatch?.envs)).map((env) => Object(env).scripts);
  return [pdm?.scripts, poe?.tasks, taskipy?.tasks, ...ofHatch]
    .flatMap((tasks) => Object.entries(Object(tasks)))
    .filter(([name]) => isWanted(name))
    .map(([name, task]) => [name, textsIn(task).map((line) => withoutPlaceholders(withoutDash(line)))]);
}

/** Those of tox, Hatch and PDM. One with a default stands for that. */
const withoutPlaceholders = (text: string): string =>
  text
    .replace(/(?<!\$)\{(toxinidir|tox_root|root)\}/g, "$ASSAY_ROOT")
    .replace(/(?<!\$)\{(envpython|env_python)\}/g, "python")
    .replace(/(?<!\$)\{([:/])\}/g, "$1")
    .replace(/(?<!\$)\{env:(\w+)(?::([^{}]*))?\}/g, (_, name, fallback = "") => `\${${name}:-${fallback}}`)
    .replace(/(?<!\$)\{(?:(?:posargs|args):([^{}]*)|[^{}]*)\}|\[\]/g, "$1");

function fromToxIni(text: string, isWanted: (label: string) => boolean): Labelled[] {
  const sections = [...`${unfolded(text)}\n`.matchAll(/^\[(.*)\] *\n((?:(?!\[).*\n)*)/gm)];
  // `{[section]key}` stands for that value, which may be several lines.
  const filled = (section: string): string =>
    section.replace(/\{\[([^\]]+)\]([\w-]+)\}/g, (_, name, key) =>
      linesAt(escapeRegExp(key), sections.find((each) => each[1] === name)?.[2] ?? "")
        .filter(Boolean)
        .join("\n    "),
    );
  return sections.flatMap(([, name = "", section = ""]) => {
    const label = name.slice("testenv:".length);
    const isTask = name === "testenv" || (name.startsWith("testenv:") && isWanted(label));
    return isTask ? fromToxSection(filled(section)).map((lines): Labelled => [label, lines]) : [];
  });
}

const linesAt = (key: string, section: string): string[] =>
  (new RegExp(`^${key} *[=:](.*\\n(?:[ \\t#].*\\n|\\n)*)`, "m").exec(section)?.[1] ?? "")
    .split("\n")
    .map((line) => line.trim());

function fromToxSection(section: string): string[][] {
  const lookUp = (key: string): string[] => linesAt(key, section);
  const variables = lookUp("set_?env").flatMap((line) => {
    const [, name, value] = /^(\w+) *= *(.*)$/.exec(line) ?? [];
    return name ? [[name, value]] : [];
  });
  // A line may start with the environments that it is for. Each of those is a task, after the lines that are for all.
  const lines = lookUp("commands").map((line) => /^(?:([\w!{},.-]+): +)?(.*)$/.exec(line) ?? []);
  return [...new Set([undefined, ...lines.map(([, factor]) => factor)])].map((wanted) => {
    const commands = lines.flatMap(([, factor, command = ""]) =>
      !factor || factor === wanted ? withoutDash(command) : [],
    );
    return inTox(commands, Object.fromEntries(variables), lookUp("change_?dir")[0]);
  });
}

function fromToxToml(tox: Record<string, unknown> | undefined, isWanted: (label: string) => boolean): Labelled[] {
  if (typeof tox?.legacy_tox_ini === "string")
    return fromToxIni(tox.legacy_tox_ini.replace(/^ +(?=\[|\w+ *=)/gm, ""), isWanted);
  const named = Object.entries(Object(tox?.env)).filter(([label]) => isWanted(label));
  return [["", tox?.env_run_base] as const, ...named].map(([label, table]) => [label, fromToxTable(table)]);
}

function fromToxTable(table: unknown): string[] {
  const { commands = [], set_env = {}, change_dir } = Object(table);
  // A table in place of a word stands for the caller's arguments, and may have a default.
  const wordsOf = (word: unknown): string[] =>
    typeof word === "string" ? [word] : [Object(word).default ?? []].flat().flatMap(wordsOf);
  const lines = [commands].flat().map((words) => [words].flat().flatMap(wordsOf).join(" "));
  return inTox(lines, Object(set_env), change_dir);
}

function inTox(commands: string[], variables: Record<string, unknown>, folder: unknown): string[] {
  const exported = Object.entries(variables).map(([name, value]) =>
    typeof value === "string" ? `export ${name}="${value.replace(/, +/g, ",")}"; ` : "",
  );
  return commands.map((line) =>
    withoutPlaceholders(`${exported.join("")}${folder && typeof folder === "string" ? `cd ${folder}; ` : ""}${line}`),
  );
}

/** `unknown` stands for the arguments that are not plain strings. */
const fromNox = (text: string, unknown: string): Labelled[] =>
  text
    .replace(/(^|\s)#.*/gm, "")
    .split(/^def /m)
    .map((session) => [
      /^\w*/.exec(session)?.[0] ?? "",
      [...session.matchAll(/\.run\(((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?)+)\s*(\)|\w+=|\*\w+\.posargs)?/g)].map(
        ([, words = "", end]) => `${words.replace(/(["'])\s*,\s*/g, "$1 ")}${end ? "" : unknown}`,
      ),
    ]);
