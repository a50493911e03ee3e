// The command lines with which a project runs its tests, from the files of the usual task runners.

import { parse as parseToml } from "smol-toml";
import { attempt } from "../../system/files.ts";
import type { Folder } from "../folder.ts";
import { yamlKeys } from "../yaml.ts";

/** Commands that run one after another. */
export interface Task {
  /** The file that it is in. */
  name: string;
  /** Shell text, with the task runner's own placeholders filled in as far as they can be. */
  lines: string[];
  isForCi?: boolean;
}

const TEST_TASK = /^(tests?|check)$/;

/** What a developer runs comes before what only CI does. */
export function* tasksIn(folder: Folder): Generator<Task> {
  const each = (name: string, tasks: string[][]): Task[] => tasks.map((lines) => ({ name, lines }));
  const tool = attempt(() => Object(parseToml(folder.text("pyproject.toml")).tool)) ?? {};
  for (const name of ["Makefile", "justfile", "Justfile"]) yield { name, lines: fromRecipes(folder.text(name)) };
  yield* each("pyproject.toml", fromTaskTables(tool));
  yield { name: "package.json", lines: textsIn(folder.manifest?.scripts?.test) };
  for (const name of ["tox.ini", "setup.cfg"]) yield* each(name, fromToxIni(folder.text(name)));
  yield* each("tox.toml", fromToxToml(attempt(() => parseToml(folder.text("tox.toml")))));
  yield* each("pyproject.toml", fromToxToml(tool.tox));
  yield* each("noxfile.py", folder.text("noxfile.py").split(/^def /m).map(fromNox));
  const workflows = folder.at(".github/workflows");
  for (const { name } of workflows.entries)
    for (const lines of fromWorkflow(workflows.text(name)))
      yield { name: workflows.at(name).shown, lines, isForCi: true };
}

/** Joins continued lines, and ends the others with a line feed alone. */
const unfolded = (text: string): string => text.replace(/\\\r?\n/g, " ").replace(/\r\n?/g, "\n");

/** A task is a line, or a table or list that holds some. */
const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? unfolded(value).split("\n") : Object.values(Object(value)).flatMap(textsIn);

/** The recipe of the test target, with those of the targets that it depends on. */
function fromRecipes(text: string): string[] {
  const joined = `${unfolded(text)}\n`;
  const assigned = [...joined.matchAll(/^(export +)?(\w+) *[:?]?= *(.*)$/gm)];
  const lookUp = (name: string): string =>
    assigned.find((each) => each[2] === name)?.[3] ?? (/^python/i.test(name) ? "python" : "");
  const expand = (line: string, depth = 3): string =>
    line.replace(/(?<!\$)\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}/g, (_, make, just) =>
      depth > 0 ? expand(lookUp(make ?? just), depth - 1) : "",
    );
  const targets = [...joined.matchAll(/^@?([\w.-]+)[^:=\n]*:(?!=)([^#\n]*).*\n((?:[ \t].*\n|#.*\n|\n)*)/gm)];
  const recipeOf = (name: string, depth = 3): string[] => {
    const [, , needs = "", recipe = ""] = targets.find((each) => each[1] === name) ?? [];
    const before = depth > 0 ? (needs.match(/\S+/g) ?? []).flatMap((each) => recipeOf(each, depth - 1)) : [];
    return [...before, ...recipe.split("\n").map((line) => line.replace(/^\s*[@-]*/, ""))];
  };
  const exported = assigned.filter((each) => each[1]).map(([, , name, value]) => `export ${name}=${value}; `);
  const target = ["test", "tests", "check"].find((name) => targets.some((each) => each[1] === name));
  return (target ? recipeOf(target) : []).map((line) => expand(exported.join("") + line).replaceAll("$$", "$"));
}

function fromTaskTables({ pdm, poe, taskipy, hatch }: Record<string, Record<string, unknown> | undefined>): string[][] {
  const ofHatch = Object.values(Object(hatch?.envs)).map((env) => Object(env).scripts);
  return [pdm?.scripts, poe?.tasks, taskipy?.tasks, ...ofHatch]
    .flatMap((tasks) => Object.entries(Object(tasks)))
    .filter(([name]) => TEST_TASK.test(name))
    .map(([, task]) => textsIn(task).map(withoutPlaceholders));
}

/** Those of tox, Hatch and PDM. One with a default stands for that. */
const withoutPlaceholders = (text: string): string =>
  text
    .replace(/(?<!\$)\{(toxinidir|tox_root|root)\}/g, "$ASSAY_ROOT")
    .replace(/(?<!\$)\{(envpython|env_python)\}/g, "python")
    .replace(/(?<!\$)\{([:/])\}/g, "$1")
    .replace(/(?<!\$)\{env:(\w+)(?::([^{}]*))?\}/g, (_, name, fallback = "") => `\${${name}:-${fallback}}`)
    .replace(/(?<!\$)\{(?:(?:posargs|args):([^{}]*)|[^{}]*)\}|\[\]/g, "$1");

function fromToxIni(text: string): string[][] {
  const section = /^\[testenv\] *\n((?:(?!\[).*\n)*)/m.exec(`${unfolded(text)}\n`)?.[1] ?? "";
  const lookUp = (key: string): string[] =>
    (new RegExp(`^${key} *[=:](.*\\n(?:[ \\t#].*\\n|\\n)*)`, "m").exec(section)?.[1] ?? "")
      .split("\n")
      .map((line) => line.trim());
  const variables = lookUp("set_?env").flatMap((line) => {
    const [, name, value] = /^(\w+) *= *(.*)$/.exec(line) ?? [];
    return name ? [[name, value]] : [];
  });
  // A line may start with the environments that it is for. Each of those is a task, after the lines that are for all.
  const lines = lookUp("commands").map((line) => /^(?:([\w!{},.-]+): +)?(?:- *)?(.*)$/.exec(line) ?? []);
  return [...new Set([undefined, ...lines.map(([, factor]) => factor)])].map((wanted) => {
    const commands = lines.flatMap(([, factor, command = ""]) => (!factor || factor === wanted ? command : []));
    return inTox(commands, Object.fromEntries(variables), lookUp("change_?dir")[0]);
  });
}

function fromToxToml(tox: Record<string, unknown> | undefined): string[][] {
  if (typeof tox?.legacy_tox_ini === "string") return fromToxIni(tox.legacy_tox_ini.replace(/^ +(?=\[|\w+ *=)/gm, ""));
  const { commands = [], set_env = {}, change_dir } = Object(tox?.env_run_base);
  // A table in place of a word stands for the caller's arguments, and may have a default.
  const wordsOf = (word: unknown): string[] =>
    typeof word === "string" ? [word] : [Object(word).default ?? []].flat().flatMap(wordsOf);
  const lines = [commands].flat().map((words) => [words].flat().flatMap(wordsOf).join(" "));
  return [inTox(lines, Object(set_env), change_dir)];
}

function inTox(commands: string[], variables: Record<string, unknown>, folder: unknown): string[] {
  const exported = Object.entries(variables).map(([name, value]) =>
    typeof value === "string" ? `export ${name}="${value.replace(/, +/g, ",")}"; ` : "",
  );
  return commands.map((line) =>
    withoutPlaceholders(`${exported.join("")}${folder && typeof folder === "string" ? `cd ${folder}; ` : ""}${line}`),
  );
}

const fromNox = (text: string): string[] =>
  [...text.matchAll(/\.run\(((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?)+)/g)].map(([, words = ""]) =>
    words.replace(/(["'])\s*,\s*/g, "$1 "),
  );

/** Each job is a task. A step in another folder is another package's. */
function fromWorkflow(text: string): string[][] {
  const workflow = yamlKeys(text);
  const jobs = Object.values(Object(workflow.jobs)).map(Object);
  const isHere = (settings: unknown): boolean => !Object(settings)["working-directory"];
  const withoutExpressions = (script: string): string => unfolded(script).replace(/\$\{\{.*?\}\}/g, "");
  const scriptOf = (step: Record<string, unknown>, job: Record<string, unknown>): string => {
    const { DJANGO_SETTINGS_MODULE: settings } = { ...Object(workflow.env), ...Object(job.env), ...Object(step.env) };
    return withoutExpressions(
      `${typeof settings === "string" ? `export DJANGO_SETTINGS_MODULE=${settings}\n` : ""}${step.run}`,
    );
  };
  return jobs
    .filter((job) => isHere(job.defaults?.run))
    .map((job) =>
      [job.steps].flat().flatMap((step) => (typeof step?.run === "string" && isHere(step) ? scriptOf(step, job) : [])),
    );
}
