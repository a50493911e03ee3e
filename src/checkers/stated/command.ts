// Recognises a known checker in a command that the project states.

import { isAbsolute, relative } from "node:path";
import { globSync } from "tinyglobby";
import type { Folder } from "../../project/folder.ts";
import { findPackage } from "../../project/node-package.ts";
import { commandName, programOf } from "../../project/scripts/commands.ts";
import type { CheckCommand, CheckKind } from "../checker.ts";
import { hasFlag, readArguments, valuesOf, without } from "../flags.ts";
import { CHECKERS } from "../registry.ts";
import { isRoutine, type Line } from "./line.ts";

const LAUNCHER = /^(uvx?|poetry|pdm|pipenv|pipx|hatch|rye|pixi|python[\d.]*|py|node|bunx?|dotenv)$/;
/** A launcher's flags whose value may be a checker's name, as in `uv run --with mypy pytest`. */
const NAMES_A_PACKAGE = /^(--(with|from|spec|package|extra|(only-|no-)?group|env(ironment)?)|-[pe])$/;
const FLAG_ALONE = /^(--(frozen|locked|no-.*|all-.*|dev|isolated|offline|quiet|active|exact)|-[A-Za-z]*[mqBI])$/;
/** It always exits 0, so it is a report and no check. */
const NEVER_FAILS = /^--(exit-zero|fix-only)$/;
/** The frameworks' commands that run ESLint, and the folders that they give it. */
const RUNS_ESLINT: Record<string, string[] | undefined> = {
  "next lint": ["app", "pages", "components", "lib", "src"],
  "expo lint": ["app", "components", "src"],
  "vue-cli-service lint": ["src", "tests"],
  "ng lint": ["src", "projects"],
};

/** From the name of the program that does the work, without `uv run`, `python -m`, `npx` and their kin. */
export function withoutLauncher(all: readonly string[]): string[] {
  const { words } = programOf(all);
  if (!LAUNCHER.test(commandName(words[0]))) return words;
  const at = words.findIndex((word, index) => {
    const before = words[index - 1] ?? "";
    const isValue =
      NAMES_A_PACKAGE.test(before) || (/^-[^=]+$/.test(before) && before !== "--" && !FLAG_ALONE.test(before));
    return index > 0 && !isValue && !/^(-.*|run|tool|x)$/.test(word);
  });
  return at < 0 ? words : withoutLauncher(words.slice(at));
}

/** `uvx ruff@0.9` and `npx @biomejs/biome` name a package. */
export const programName = (words: readonly string[]): string =>
  commandName(withoutLauncher(words)[0]).replace(/(@|==).*/, "");

export const neverFails = ({ words, mayFail }: Line): boolean =>
  Boolean(mayFail) || words.some((word) => NEVER_FAILS.test(word));

/** A framework's lint command as the ESLint command that it stands for. Any other line stays as it is. */
export function unwrapped(line: Line): Line {
  const { folder } = line;
  const [, command, ...args] = withoutLauncher(line.words);
  const name = programName(line.words);
  const usual = RUNS_ESLINT[`${name} ${command}`];
  if (!usual || !findPackage("eslint", folder)) return line;
  const { flags, paths } = readArguments(args, { valued: /^(-[cd]|--(dir|file|config|ignore-path))$/ }, folder);
  const given = [...paths, ...valuesOf(flags, /^(-d|--(dir|file))$/)];
  const kept = flags.filter((flag) => hasFlag([flag], /^(-c|--(config|ext|quiet|max-warnings|ignore-path))$/));
  const isFlat = folder.upwards().some((each) => each.has(/^eslint\.config\./));
  const extensions = `.js,.jsx,.ts,.tsx${name === "ng" ? ",.html" : name === "vue-cli-service" ? ",.vue" : ""}`;
  const words = [
    ...["eslint", "--no-error-on-unmatched-pattern", ...kept.flat()],
    ...(isFlat || hasFlag(kept, /^--ext$/) ? [] : [`--ext=${extensions}`]),
    ...(given.length > 0 ? given : usual.filter((each) => folder.has(each))),
  ];
  return { ...line, words, env: { ...line.env, ...(!isFlat && { ESLINT_USE_FLAT_CONFIG: "false" }) } };
}

/** One for each checker that the line runs: `biome check` both lints and formats. */
export function commandsOf(line: Line): CheckCommand[] {
  const { folder, source, env, hook, globs = [] } = line;
  const [, ...args] = withoutLauncher(line.words);
  const name = programName(line.words);
  return CHECKERS.filter((checker) => checker.name === name).flatMap((checker) => {
    const { subcommands, dropped, other } = checker.syntax;
    const at = subcommands
      ? args.findIndex((word) => CHECKERS.some((each) => each.name === name && each.syntax.subcommands?.test(word)))
      : -1;
    const subcommand = args[at];
    if (subcommands && !subcommands.test(subcommand ?? "")) return [];
    const words = args
      .filter((_, index) => index !== at)
      .flatMap((word) => (globs.includes(word) ? expanded(word, folder) : word));
    const { flags, paths } = readArguments(words, checker.syntax, folder);
    if (other && (hasFlag(flags, other) || flags.some((flag) => other.test(flag.join("="))))) return [];
    return {
      ...{ checker, tool: checker.tool, folder, source, subcommand, env, hook },
      isIncidental: line.rank === "ci" || !isRoutine(line.rank),
      flags: dropped ? without(flags, dropped) : flags,
      paths: paths.map((path) => (isAbsolute(path) ? relative(folder.path, path) || "." : path)),
    };
  });
}

/** As `sh` does it, for which `**` is `*` and braces are text. A glob with no match is passed on as it is. */
function expanded(glob: string, folder: Folder): string[] {
  const pattern = glob.replace(/\*+/g, "*").replace(/[{}()!]/g, "\\$&");
  const options = { cwd: folder.path, onlyFiles: false, expandDirectories: false };
  const matches = process.platform === "win32" || glob.startsWith("-") ? [] : globSync(pattern, options);
  return matches.length > 0 ? matches.sort().map((path) => path.replace(/^-/, "./-")) : [glob];
}

/** For a check that Assay does not know, as far as its name tells. */
export const kindOf = (text: string): CheckKind =>
  /format|fmt|prettier|dprint/.test(text)
    ? "format"
    : /typ(e|ing)|tsc|tsd|tsgo|flow|pyrefly/.test(text)
      ? "types"
      : "lint";
