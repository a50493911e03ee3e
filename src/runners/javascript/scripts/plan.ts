// Rewrites a test script so that a shell runs all of it but its tests and checks. The text is otherwise the project's
// own, so its conditions, guards and variables work as they do under `npm test`.
import type { Step } from "../../../../protocol/script.ts";
import { isCoverageEngine } from "../../../project/scripts/commands.ts";
import {
  acts,
  isCheckingScript,
  type Purpose,
  purposeOf,
  rewritesFormat,
  startsSuite,
  startsTests,
  tasksBesideTests,
} from "../../../project/scripts/known-commands.ts";
import { isPlainChain, type Span } from "../../../project/scripts/shell.ts";
import {
  type Call,
  programsIn,
  type Script,
  type ScriptCommand,
  type Statement,
} from "../../../project/scripts/statements.ts";
import { plainPytestIn, pytestIn } from "./pytest.ts";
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
  /** The runner's output goes to a file or a pipe, where Assay's run does not put it. */
  keepsOutput: boolean;
}

/** The shell's words for what takes a command's place. */
export interface StandIns {
  runner: string;
  nothing: string;
  step(index: number): string;
}

export interface PlanSettings {
  standIns: StandIns;
  /** Whether pre and post scripts run. */
  hasHooks: boolean;
  /** The run is of all the tests, and not a listing or a selection. */
  isWhole: boolean;
}

type Edit = Span & { text: string };

const CHANGES_SHELL = /^(\.|source|eval|trap)$/;

export function planScript(place: ScriptPlace, { standIns, hasHooks, isWhole }: PlanSettings): ScriptPlan {
  const { call, runner, unfollowed } = place;
  const all = programsIn(call);
  const plan: ScriptPlan = {
    ...{ steps: [], before: [], after: [], isComputed: false, keepsOutput: false },
    leftOut: [...(unfollowed ? [unfollowed] : []), ...all.flatMap(tasksBesideTests)],
    hasLaterSuite: all.slice(all.indexOf(runner) + 1).some(startsSuite),
  };
  const needless = isWhole ? plainPytestIn(call) : pytestIn(call);
  // Statements are visited in the order in which they are written.
  let isPastRunner = false;
  const workSoFar = (): number => plan.before.length + plan.after.length;
  const holdsRunner = (within: Call | Statement): boolean => programsIn(within).includes(runner);

  function addStep(calls: Call[]): number {
    const step: Step = [];
    const index = plan.steps.push(step) - 1;
    for (const each of calls)
      for (const script of scriptsToRun(each, calls))
        step.push({ ...rewrite(script), takesArguments: script.name === each.name });
    return index;
  }

  function scriptsToRun(each: Call, beside: Call[]): Script[] {
    const scripts = each.scripts.filter(({ name }) => hasHooks || name === each.name);
    if (holdsRunner(each)) return scripts;
    // A `prelint` may be the build that the tests need too.
    if (isCheckingScript(each.name)) return scripts.filter(({ name }) => !isPastRunner && name === `pre${each.name}`);
    // A server or a watcher beside tests may never end, and what later tests set up is theirs alone.
    const group = beside.filter((other) => each.group !== undefined && other.group === each.group);
    if (!group.some(holdsTests) && !(isPastRunner && holdsTests(each))) return scripts;
    nameLeftOut(each);
    return [];
  }

  function nameLeftOut({ name, scripts }: Call): void {
    const statements = scripts.flatMap((script) => script.statements);
    if (isCheckingScript(name) || statements.flatMap(programsIn).some(startsSuite)) return;
    const named: Purpose = statements.some(holdsTests) ? "other tests" : "unknown";
    for (const statement of statements) {
      const calls = statement.commands.flatMap((command) => command.calls);
      if (calls.length > 0) calls.forEach(nameLeftOut);
      else if (purposeOf(statement) === named && acts(statement.commands)) plan.leftOut.push(statement.text);
    }
  }

  function rewrite({ name, text, statements }: Script): Omit<Step[number], "takesArguments"> {
    plan.isComputed ||= statements.some(holdsRunner) && !isPlainChain(text);
    const atStart = workSoFar();
    const edits = statements.flatMap((statement) => editsOf(statement, text, workSoFar() > atStart));
    const line = edits.reduceRight((so, edit) => so.slice(0, edit.pos) + edit.text + so.slice(edit.end), text);
    return { name, text, line };
  }

  function editsOf(statement: Statement, text: string, followsWork: boolean): Edit[] {
    const { commands } = statement;
    const whole = (replacement: string): Edit[] => [{ ...statement, text: replacement }];
    if (holdsRunner(statement)) {
      plan.isComputed ||= commands.some(({ source }) => source.isComputed);
      plan.keepsOutput ||= commands.length > 1 || commands.some(({ source }) => source.isRedirected);
    }
    if (commands.includes(runner)) {
      const { start, pos, end } = runner.source;
      isPastRunner = true;
      // Variables such as NODE_OPTIONS are kept from the stand-in, unless it has to report them.
      return whole(`${plan.isComputed ? text.slice(start, pos) : ""}${standIns.runner} ${text.slice(pos, end)}`);
    }
    const callers = commands.filter(isFollowed);
    // A formatter after a generator finishes its work.
    const isWork = callers.length > 0 || (followsWork && rewritesFormat(statement));
    const purpose = isWork ? "unknown" : purposeOf(statement);
    if (purpose === "other tests") plan.leftOut.push(statement.text);
    if (purpose !== "unknown" || needless.includes(statement)) return whole(standIns.nothing);

    // What a pipeline makes of the output of tests or checks has nothing to work on.
    const sole = callers.find(({ calls }) => calls.some((each) => holdsTests(each) || isCheckingScript(each.name)));
    if (sole) {
      const { source, calling, calls } = sole;
      const atStart = workSoFar();
      const step = standIns.step(addStep(calls));
      // Each step costs a start of Node.
      if (workSoFar() === atStart && !holdsRunner(statement)) return whole(standIns.nothing);
      return whole(text.slice(source.start, calling.pos) + step + text.slice(calling.end, source.end));
    }
    const others = commands.filter((each) => !callers.includes(each));
    if (acts(others) && !(isPastRunner && others[0]?.words[0] === "exit"))
      (isPastRunner ? plan.after : plan.before).push(statement.text);
    plan.isComputed ||= !isPastRunner && others.some(changesShell);
    return callers.map(({ calling, calls }) => ({ ...calling, text: standIns.step(addStep(calls)) }));
  }

  addStep([call]);
  return plan;
}

const holdsTests = (within: Call | Statement): boolean => programsIn(within).some(startsTests);

/** Scripts that race, or that a coverage engine measures, are left to the real program unless they hold tests. */
const isFollowed = ({ calls, words }: ScriptCommand): boolean =>
  calls.some(holdsTests) ||
  (calls.length > 0 &&
    !isCoverageEngine(words[0]) &&
    !(calls.length > 1 && words.some((word) => /^(-r|--race)$/.test(word))));

const changesShell = ({ words: [name], source }: ScriptCommand): boolean =>
  name === undefined ? source.isComputed : CHANGES_SHELL.test(name);
