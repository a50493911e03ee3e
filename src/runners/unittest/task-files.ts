// The command lines with which a project runs its tests, from the files of the usual task runners.

import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import type { Folder } from "../../project/folder.ts";
import { attempt } from "../../system/files.ts";

export interface TaskFile {
  name: string;
  /** Shell text, one command list each, with the task runner's own placeholders filled in as far as they can be. */
  lines: string[];
}

const TEST_TASK = /^(tests?|check)$/;

/** What a developer runs comes before what only CI does. */
export function* taskFilesIn(folder: Folder): Generator<TaskFile> {
  const tool = attempt(() => Object(parseToml(folder.text("pyproject.toml")).tool)) ?? {};
  for (const name of ["Makefile", "justfile", "Justfile"]) yield { name, lines: fromRecipes(folder.text(name)) };
  yield { name: "pyproject.toml", lines: fromTaskTables(tool) };
  yield { name: "package.json", lines: textsIn(folder.manifest?.scripts?.test) };
  for (const name of ["tox.ini", "setup.cfg"]) yield { name, lines: fromToxIni(folder.text(name)) };
  yield { name: "tox.toml", lines: fromToxToml(attempt(() => parseToml(folder.text("tox.toml")))) };
  yield { name: "pyproject.toml", lines: fromToxToml(tool.tox) };
  yield { name: "noxfile.py", lines: fromNox(folder.text("noxfile.py")) };
  const workflows = folder.at(".github/workflows");
  yield { name: workflows.shown, lines: workflows.entries.flatMap(({ name }) => fromWorkflow(workflows.text(name))) };
}

const linesOf = (text: string): string[] => text.replace(/\\\r?\n/g, " ").split(/\r\n?|\n/);

/** A task is a line, or a table or list that holds some. */
const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? linesOf(value) : Object.values(Object(value)).flatMap(textsIn);

/** The recipe of the test target, with those of the targets that it depends on. */
function fromRecipes(text: string): string[] {
  const joined = `${linesOf(text).join("\n")}\n`;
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

function fromTaskTables({ pdm, poe, taskipy, hatch }: Record<string, Record<string, unknown> | undefined>): string[] {
  const ofHatch = Object.values(Object(hatch?.envs)).map((env) => Object(env).scripts);
  return [pdm?.scripts, poe?.tasks, taskipy?.tasks, ...ofHatch]
    .flatMap((tasks) =>
      Object.entries(Object(tasks)).flatMap(([name, task]) => (TEST_TASK.test(name) ? textsIn(task) : [])),
    )
    .map(withoutPlaceholders);
}

/** Those of tox, Hatch and PDM. One with a default stands for that. */
const withoutPlaceholders = (text: string): string =>
  text
    .replace(/(?<!\$)\{(toxinidir|tox_root|root)\}/g, "$ASSAY_ROOT")
    .replace(/(?<!\$)\{(envpython|env_python)\}/g, "python")
    .replace(/(?<!\$)\{([:/])\}/g, "$1")
    .replace(/(?<!\$)\{env:(\w+)(?::([^{}]*))?\}/g, (_, name, fallback = "") => `\${${name}:-${fallback}}`)
    .replace(/(?<!\$)\{(?:(?:posargs|args):([^{}]*)|[^{}]*)\}|\[\]/g, "$1");

function fromToxIni(text: string): string[] {
  const section = /^\[testenv\] *\n((?:(?!\[).*\n)*)/m.exec(`${linesOf(text).join("\n")}\n`)?.[1] ?? "";
  const lookUp = (key: string): string[] =>
    (new RegExp(`^${key} *[=:](.*\\n(?:[ \\t#].*\\n|\\n)*)`, "m").exec(section)?.[1] ?? "")
      .split("\n")
      .map((line) => line.trim());
  const variables = lookUp("set_?env").flatMap((line) => {
    const [, name, value] = /^(\w+) *= *(.*)$/.exec(line) ?? [];
    return name ? [[name, value]] : [];
  });
  // A line may start with the environments that it is for.
  const commands = lookUp("commands").map((line) => line.replace(/^[\w!{},.-]+: +|^- */, ""));
  return inTox(commands, Object.fromEntries(variables), lookUp("change_?dir")[0]);
}

function fromToxToml(tox: Record<string, unknown> | undefined): string[] {
  if (typeof tox?.legacy_tox_ini === "string") return fromToxIni(tox.legacy_tox_ini.replace(/^ +(?=\[|\w+ *=)/gm, ""));
  const { commands = [], set_env = {}, change_dir } = Object(tox?.env_run_base);
  const wordsOf = (word: unknown): string[] =>
    typeof word === "string" ? [word] : [Object(word).default ?? []].flat();
  return inTox(
    [commands].flat().map((words) => [words].flat().flatMap(wordsOf).join(" ")),
    set_env,
    change_dir,
  );
}

function inTox(commands: string[], variables: Record<string, unknown>, folder: unknown): string[] {
  const exported = Object.entries(variables).map(([name, value]) =>
    typeof value === "string" ? `export ${name}="${value.replace(/, +/g, ",")}"; ` : "",
  );
  return commands.map((line) => withoutPlaceholders(`${exported.join("")}${folder ? `cd ${folder}; ` : ""}${line}`));
}

const fromNox = (text: string): string[] =>
  [...text.matchAll(/\.run\(((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?)+)/g)].map(([, words = ""]) =>
    words.replace(/(["'])\s*,\s*/g, "$1 "),
  );

function fromWorkflow(text: string): string[] {
  const jobs = Object.values(Object(attempt(() => parseYaml(text, { logLevel: "silent" }).jobs)));
  // A step in another folder is another package's.
  const isHere = (settings: unknown): boolean => !Object(settings)["working-directory"];
  return jobs
    .flatMap((job) => (isHere(Object(job).defaults?.run) && Object(job).steps) || [])
    .flatMap((step) => (isHere(step) && typeof step?.run === "string" ? linesOf(step.run).join("\n") : []))
    .map((script) => script.replace(/\$\{\{.*?\}\}/g, ""));
}
