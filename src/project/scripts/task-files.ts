// The command lines with which a project runs its tests and checks, from the files of the usual task runners.

import { parse as parseToml } from "smol-toml";
import { asCommand, escapeRegExp } from "../../model/text.ts";
import { attempt } from "../../system/files.ts";
import type { Folder } from "../folder.ts";
import { yamlKeys } from "../yaml.ts";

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

type Labelled = [label: string, lines: string[]];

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

/** Joins continued lines, and ends the others with a line feed alone. */
const unfolded = (text: string): string => text.replace(/\\\r?\n/g, " ").replace(/\r\n?/g, "\n");

/** A task is a line, a list of tasks, or a table with one under a key. PDM's `cmd` may be a list of words. */
function textsIn(value: unknown): string[] {
  if (typeof value === "string") return unfolded(value).split("\n");
  if (Array.isArray(value)) return value.flatMap(textsIn);
  const { cmd, shell, sequence, composite } = Object(value);
  const line = Array.isArray(cmd) ? asCommand(cmd.map(String)) : cmd;
  return [line, shell, sequence, composite].flatMap((each) => (each ? textsIn(each) : []));
}

/** A line that starts with a dash may fail. */
const withoutDash = (line: string): string => (/^-/.test(line) ? `${line.replace(/^-[\s@]*/, "")} || true` : line);

/** The recipe of each wanted target, with those of the targets that it depends on. */
function fromRecipes(folder: Folder, file: string, isWanted: (label: string) => boolean, unknown: string): Labelled[] {
  const isMake = file === "Makefile";
  // A conditional does not end a recipe.
  const joined = `${unfolded(folder.text(file))}\n`.replace(/^(ifn?(def|eq)|else|endif)\b.*/gm, "");
  const assigned = [...joined.matchAll(/^(export +)?(\w+) *([:?+]?)= *([^#\n]*)/gm)];
  const values = new Map([["CURDIR", "$$ASSAY_ROOT"]]);
  for (const [, , name = "", how, written = ""] of assigned) {
    const earlier = values.get(name);
    // A justfile has its values in quotes.
    const value = written.trim().replace(/^(["'])([^"']*)\1$/, isMake ? "$&" : "$2");
    const extended = how === "+" ? `${earlier ?? ""} ${value}` : value.replace(`$(${name})`, () => earlier ?? "");
    // Of several plain assignments, the later ones are mostly for another system.
    if (earlier === undefined || extended !== value) values.set(name, extended);
  }
  const hasIncludes = /^-?(include|import) /m.test(joined);
  const lookUp = (name: string): string =>
    values.get(name) ?? (/^python/i.test(name) ? "python" : hasIncludes ? unknown : "");
  const expand = (line: string, depth = 3): string =>
    line.replace(/(?<!\$)\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}/g, (_, make, just) =>
      depth > 0 ? expand(lookUp(make ?? just), depth - 1) : "",
    );
  const targets = [...joined.matchAll(/^@?([\w./-]+)[^:=\n]*:(?!=)([^#\n]*).*\n((?:[ \t].*\n|#.*\n|\n)*)/gm)];
  const recipeOf = (name: string, depth = 3): string[] => {
    const rules = targets.filter((each) => each[1] === name);
    const [needs, recipe] = [rules.map((each) => each[2]).join(" "), rules.map((each) => each[3]).join("")];
    const before = depth > 0 ? (needs.match(/\S+/g) ?? []).flatMap((each) => recipeOf(each, depth - 1)) : [];
    return [...before, ...recipe.split("\n").map((line) => withoutDash(line.replace(/^\s*@*/, "")))];
  };
  const exported = assigned.filter((each) => each[1]).map(([, , name, , value]) => `export ${name}=${value}; `);
  const linesOf = (name: string): string[] =>
    recipeOf(name).map((line) => expand(exported.join("") + line).replaceAll("$$", "$"));
  const names = new Set(targets.map(([, name = ""]) => name));
  return [...names].filter(isWanted).map((name) => [name, linesOf(name)]);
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

/** The commands that the checkers' own actions run, by their inputs. */
const ACTIONS: Record<string, ((inputs: Record<string, unknown>) => string) | undefined> = {
  "astral-sh/ruff-action": ({ args = "check", src = "" }) => `ruff ${args} ${src}`,
  "psf/black": ({ options = "", src = "." }) => `black ${options} ${src}`,
  "jakebailey/pyright-action": ({ project, "verify-types": verified }) =>
    `pyright ${project ? `-p ${project}` : ""} ${verified ? `--verifytypes ${verified}` : ""}`,
};

/** Each job is a task. `unknown` stands for an expression. A step in another folder runs another package's tests. */
function fromWorkflow(text: string, unknown: string): string[][] {
  const workflow = yamlKeys(text);
  type Table = Record<string, unknown>;
  const scriptOf = (step: Table, job: Table): string[] => {
    const folder = [step, ...[job, workflow].map(({ defaults }) => Object(defaults).run)]
      .map((each) => Object(each)["working-directory"])
      .find(Boolean);
    const written = step.run ?? ACTIONS[String(step.uses).replace(/@.*/s, "")]?.(Object(step.with));
    if (typeof written !== "string" || (folder && !unknown)) return [];
    const variables = { ...Object(workflow.env), ...Object(job.env), ...Object(step.env) };
    const { DJANGO_SETTINGS_MODULE: settings } = variables;
    const run = written.replace(/\$\{\{ *env\.(\w+) *\}\}|\$\{(\w+)\}|\$(\w+)/g, (text, ...names) =>
      Object.hasOwn(variables, names.find(Boolean)) ? String(variables[names.find(Boolean)]) : text,
    );
    const mayFail = step["continue-on-error"] === true || job["continue-on-error"] === true;
    const lines = [
      folder && asCommand(["cd", String(folder)]),
      typeof settings === "string" && `export DJANGO_SETTINGS_MODULE=${settings}`,
      mayFail ? `{\n${run}\n} || true` : run,
    ];
    return [unfolded(lines.filter(Boolean).join("\n")).replace(/\$\{\{.*?\}\}/g, () => unknown)];
  };
  const jobs: Table[] = Object.values(Object(workflow.jobs)).map(Object);
  return jobs.map((job) => [job.steps].flat().flatMap((step) => scriptOf(Object(step), job)));
}
