// pytest as a command of a package's test script. Assay also finds those tests by itself, and runs them as a suite.
import { acts, purposeOf } from "./known-commands.ts";
import { commandName } from "./script-commands.ts";
import { type Call, type ScriptCommand, type Statement, statementsIn, variablesSetFor } from "./script-statements.ts";

const PYTEST = /^((uv|poetry|pdm|pipenv) run )?(python[\d.]* -m )?pytest(?= |$)/;
const ONLY_OUTPUT_FLAGS = /^( (-[qvsx]+|--(quiet|verbose|(tb|color)=\w+)))*$/;

const textOf = ({ words: [first, ...rest] }: ScriptCommand): string => [commandName(first), ...rest].join(" ");

const startsPytest = ({ commands }: Statement): boolean => commands.some((each) => PYTEST.test(textOf(each)));

const isPlain = (statement: Statement): boolean =>
  startsPytest(statement) &&
  statement.commands.every(
    (each) =>
      ONLY_OUTPUT_FLAGS.test(textOf(each).replace(PYTEST, "")) &&
      !each.source.isComputed &&
      Object.keys(variablesSetFor(each)).length === 0,
  );

export const pytestIn = (call: Call): Statement[] => statementsIn(call).filter(startsPytest);

/** Those that Assay's own run stands for: the script chooses no tests for them, and sets nothing up before them. */
export function plainPytestIn(call: Call, packageFolder: string): Statement[] {
  const statements = statementsIn(call);
  const setUp = statements.findIndex(
    (each) => !isPlain(each) && purposeOf(each, packageFolder) === "unknown" && acts(each.commands),
  );
  return statements.slice(0, setUp < 0 ? undefined : setUp).filter(isPlain);
}
