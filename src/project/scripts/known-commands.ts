// What the commands of a package script are for.

import { join, resolve } from "node:path";
import { readTsconfig, tsconfigAt } from "../tsconfig.ts";
import { commandName, commandText, isWrapper, programOf } from "./commands.ts";
import { delegationOf, isTestScript, scriptsCalledBy } from "./delegation.ts";
import { type PackageScript, programsIn, readCall, type ScriptCommand, type Statement } from "./statements.ts";

const SUPPORTED =
  /^((vitest|jest|_?mocha|(react-scripts|craco|react-app-rewired) test)( |$)|(node|tsx) (.* )?--test( |$))/;
const UNSUPPORTED = new RegExp(
  `^(${[
    "ava|tap|tape|uvu|jasmine|karma|qunit|lab|borp|poku|brittle|testem|tstyche|web-test-runner|wtr",
    "cypress|wdio|nightwatch|testcafe|cucumber-js|codeceptjs|detox|rstest",
    "(bun|deno|ng|ember|ace|stencil|hardhat|tsdx|dts|aegir|gts|umi|vp|wp-scripts|vue-cli-service|go|cargo) test[\\w:-]*",
  ].join("|")})(?= |$)`,
);
const CHECKER = new RegExp(
  `^(${[
    "eslint|prettier|biome|oxlint|oxfmt|dprint|(semi|ts-|neo)?standard|xo|jshint|tslint|stylelint|markdownlint(-cli2)?",
    "tsd|flow|svelte-check|attw|publint|knip|sherif|depcheck|cspell|lockfile-lint|audit",
    "evalmd|eclint|editorconfig-checker|npm@[^/]* audit",
    "(next|ng|gts|vue-cli-service|expo) lint|(gts|astro) check",
  ].join("|")})( |$)`,
);
/** Each of its arguments is a command line. */
const STARTS_COMMANDS = /^(conc(urrently)?|start-server-and-test|start-test|server-test)$/;
const CHECKING_SCRIPT = /(^|[:_-])(lint|type-?check|check[:-]types)([:_-]|$)|^(format|fmt)([:_-]|$)/;
const FORMATS = /^(prettier .*(--write|-w)|biome format .*--write|dprint fmt)( |$)/;
const REPORTS_COVERAGE = /^(codecov|coveralls|(c8|nyc) report(?!.* --(check-coverage|100)))( |$)/;
const ONLY_PRINTS_OR_SETS = /^(echo|printf|date|pwd|clear|true|set|unset|cd|)$/;

/** The command as it would be typed, and again from each word that a wrapper may be starting. */
function readings({ words }: ScriptCommand): string[] {
  const starts = isWrapper(words[0]) ? [...words.keys()] : [0];
  return starts.map((at) => commandText(words.slice(at)));
}

const matches = (pattern: RegExp, command: ScriptCommand): boolean =>
  readings(command).some((text) => pattern.test(text));

/** The test runner that a command starts, if it is one that Assay lacks. */
export function unsupportedRunner(command: ScriptCommand): string | undefined {
  if (matches(SUPPORTED, command)) return undefined;
  if (STARTS_COMMANDS.test(commandName(command.words[0])))
    return command.words.flatMap(
      (line) => UNSUPPORTED.exec(commandText(programOf(line.split(" ")).words))?.[0] ?? [],
    )[0];
  // A wrapper's own words may be a path, as in `node scripts/lab.js`.
  const isProgram = (at: number): boolean => at === 0 || /^[^./]+$|node_modules/.test(command.words[at] ?? "");
  return readings(command).flatMap((text, at) => (isProgram(at) && UNSUPPORTED.exec(text)?.[0]) || [])[0];
}

function delegatesTests(command: ScriptCommand): boolean {
  const delegation = delegationOf(command);
  return Boolean(delegation && !delegation.isByCd && delegation.names.some(isTestScript));
}

/** The scripts of other packages that a command calls, whose runners are suites of their own. */
export function testsCalledBy(command: ScriptCommand): PackageScript[] {
  // The shell runs `cd tools && npm test` as it is, if that starts no test runner.
  const startsRunner = ({ folder, name }: PackageScript): boolean =>
    programsIn(readCall(command.owner.at(folder), name)).some(startsTests);
  return scriptsCalledBy(command).filter((script) => delegatesTests(command) || startsRunner(script));
}

export const acts = (commands: ScriptCommand[]): boolean =>
  commands.some(
    ({ words, source }) => !ONLY_PRINTS_OR_SETS.test(words[0] ?? "") || source.isRedirected || source.isComputed,
  );

export const rewritesFormat = ({ commands }: Statement): boolean => commands.some((each) => matches(FORMATS, each));

export const startsSuite = (command: ScriptCommand): boolean => matches(SUPPORTED, command);

/** The tasks that a command such as `turbo run build test` runs beside the tests, other than checks. */
export function tasksBesideTests(command: ScriptCommand): string[] {
  const names = delegationOf(command)?.names ?? [];
  const others = names.some(isTestScript) ? names.filter((name) => !isTestScript(name) && !isCheckingScript(name)) : [];
  return others.map((name) => `${commandName(command.words[0])}'s ${name} task`);
}

const startsOtherTests = (command: ScriptCommand): boolean =>
  Boolean(unsupportedRunner(command)) || matches(/^playwright test( |$)/, command);

export const startsTests = (command: ScriptCommand): boolean =>
  startsSuite(command) || delegatesTests(command) || startsOtherTests(command);

/** Whether a command starts a linter, a formatter or a type checker of JavaScript, other than tsc. */
export const startsChecker = ({ words }: { words: readonly string[] }): boolean => CHECKER.test(commandText(words));

export const isCheckingScript = (name: string): boolean => CHECKING_SCRIPT.test(name);

export type Purpose =
  /** Assay runs it as a suite. */
  | "suite"
  | "other tests"
  | "check"
  /** It changes nothing that tests see. */
  | "nothing"
  | "unknown";

export function purposeOf({ commands }: Statement): Purpose {
  const [first] = commands;
  if (commands.some((each) => startsSuite(each) || testsCalledBy(each).length > 0)) return "suite";
  if (commands.some(startsTests)) return "other tests";
  if (!first || commands.some((each) => matches(REPORTS_COVERAGE, each))) return "nothing";
  if (delegationOf(first)?.names.every(isCheckingScript)) return "check";
  const compiler = readings(first).find((text) => /^((\w+-)?tsc|tsgo)( |$)/.test(text));
  if (compiler) return emits(first.words, join(first.owner.path, first.folder)) ? "unknown" : "check";
  return startsChecker(first) ? "check" : "unknown";
}

/** Whether a run of the TypeScript compiler writes files. In doubt it does. */
function emits(words: readonly string[], folder: string): boolean {
  const at = words.findIndex((word) => word.toLowerCase() === "--noemit");
  if (at >= 0) return words[at + 1] === "false";
  if (words.some((word) => /^(-b|--build)$/.test(word))) return true;
  const project = words.findIndex((word) => /^(-p|--project)$/.test(word));
  const path = resolve(folder, (project >= 0 && words[project + 1]) || ".");
  return !readTsconfig(tsconfigAt(path)).compilerOptions?.noEmit;
}
