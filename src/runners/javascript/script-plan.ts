// Rewrites a test script so that a shell runs all of it but its tests and checks. The text is otherwise the project's
// own, so its conditions, guards and variables work as they do under `npm test`.
import type { Step } from "../../../reporters/script/plan.ts";
import { isCheckingScript, type Purpose, purposeOf, startsSuite, startsTests } from "./known-commands.ts";
import { type Call, programsIn, type Script, type ScriptCommand, type Statement } from "./script-statements.ts";
import type { Span } from "./shell-script.ts";
import type { ScriptPlace } from "./test-script.ts";

export interface ScriptPlan {
  /** The first is the whole script. */
  steps: Step[];
  /** The statements that do something before the runner, and after it. */
  before: string[];
  after: string[];
  /** Those that may matter and are never run. */
  leftOut: string[];
  /** Only the shell can tell the runner's variables or arguments. */
  isComputed: boolean;
  /** Another of the script's suites comes later. */
  hasLaterSuite: boolean;
}

/** The shell's words for what takes a command's place. */
export interface StandIns {
  runner: string;
  nothing: string;
  step(index: number): string;
}

type Edit = Span & { text: string };

const ONLY_PRINTS_OR_SETS = /^(echo|printf|true|set|unset|cd|)$/;
const SETS_VARIABLES = /^(\.|source|eval)$/;

export function planScript({ call, runner }: ScriptPlace, folder: string, standIns: StandIns): ScriptPlan {
  const all = programsIn(call);
  const hasLaterSuite = all.slice(all.indexOf(runner) + 1).some(startsSuite);
  const plan: ScriptPlan = { steps: [], before: [], after: [], leftOut: [], isComputed: false, hasLaterSuite };
  let isPastRunner = false;
  const holdsRunner = (within: Call | Statement): boolean => programsIn(within).includes(runner);
  const holdsTests = (within: Call | Statement): boolean => programsIn(within).some(startsTests);

  function addStep(calls: Call[], env: Record<string, string>): number {
    const step: Step = { env, scripts: [] };
    const index = plan.steps.push(step) - 1;
    for (const each of calls) {
      const group = calls.filter((other) => each.group !== undefined && other.group === each.group);
      // A server or a watcher beside tests may never end, and what later tests set up is theirs alone.
      const isOthers = group.some(holdsTests) || (isPastRunner && holdsTests(each));
      if (holdsRunner(each) || !(isOthers || isCheckingScript(each.name)))
        step.scripts.push(...each.scripts.map(rewrite));
      else nameLeftOut(each);
    }
    return index;
  }

  function nameLeftOut({ name, scripts }: Call): void {
    const statements = scripts.flatMap((script) => script.statements);
    if (isCheckingScript(name) || statements.flatMap(programsIn).some(startsSuite)) return;
    const named: Purpose[] = statements.some(holdsTests) ? ["other tests"] : ["unknown"];
    for (const statement of statements) {
      const calls = statement.commands.flatMap((command) => command.calls);
      if (calls.length > 0) calls.forEach(nameLeftOut);
      else if (named.includes(purposeOf(statement, folder)) && acts(statement.commands))
        plan.leftOut.push(statement.text);
    }
  }

  function rewrite({ name, text, statements }: Script): Step["scripts"][number] {
    const edits = statements.flatMap((statement) => editsOf(statement, text));
    const line = edits.reduceRight((so, edit) => so.slice(0, edit.pos) + edit.text + so.slice(edit.end), text);
    return { name, text, line };
  }

  function editsOf(statement: Statement, text: string): Edit[] {
    const { commands } = statement;
    const whole = (replacement: string): Edit[] => [{ ...statement, text: replacement }];
    if (commands.includes(runner)) {
      const { prefix, pos, end, isComputed } = runner.source;
      plan.isComputed ||= isComputed;
      isPastRunner = true;
      return whole(`${isComputed ? prefix : ""}${standIns.runner} ${text.slice(pos, end)}`);
    }
    const callers = commands.filter(({ calls }) => calls.length > 0);
    // What a pipeline makes of the output of tests or checks has nothing to work on.
    const sole = callers.find(({ calls }) => calls.some((each) => holdsTests(each) || isCheckingScript(each.name)));
    const purpose = callers.length > 0 ? "unknown" : purposeOf(statement, folder);
    if (purpose === "other tests") plan.leftOut.push(statement.text);
    if (purpose !== "unknown") return whole(standIns.nothing);

    const step = (command: ScriptCommand): string => {
      plan.isComputed ||= command.source.isComputed && !isPastRunner;
      return standIns.step(addStep(command.calls, givenByWords(command)));
    };
    if (sole) return whole(sole.source.prefix + step(sole));
    const others = commands.filter(({ calls }) => calls.length === 0);
    if (acts(others) && !(isPastRunner && others[0]?.words[0] === "exit"))
      (isPastRunner ? plan.after : plan.before).push(statement.text);
    plan.isComputed ||= !isPastRunner && others.some(setsVariables);
    return callers.map((command) => ({ ...command.source, text: step(command) }));
  }

  addStep([call], {});
  return plan;
}

const acts = (commands: ScriptCommand[]): boolean =>
  commands.some(
    ({ words, source }) => !ONLY_PRINTS_OR_SETS.test(words[0] ?? "") || source.isRedirected || source.isComputed,
  );

const setsVariables = ({ words: [name], source }: ScriptCommand): boolean =>
  name === undefined ? source.isComputed : SETS_VARIABLES.test(name);

/** The variables that `env` or `cross-env` gives a command. The shell itself gives those before its name. */
const givenByWords = ({ given, source }: ScriptCommand): Record<string, string> =>
  Object.fromEntries(Object.entries(given).filter(([name]) => !source.prefix.includes(`${name}=`)));
