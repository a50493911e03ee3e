// pytest as a command of a package's test script. Assay also finds those tests by itself, and runs them as a suite.

import { commandText } from "../../../project/scripts/commands.ts";
import { acts, purposeOf } from "../../../project/scripts/known-commands.ts";
import { type Call, type Statement, statementsIn, variablesSetFor } from "../../../project/scripts/statements.ts";

const PYTEST = /^((uv|poetry|pdm|pipenv) run )?(python[\d.]* -m )?pytest(?= |$)/;
const ONLY_OUTPUT_FLAGS = /^( (-[qvsx]+|--(quiet|verbose|(tb|color)=\w+)))*$/;

const startsPytest = ({ commands }: Statement): boolean =>
  commands.some((each) => PYTEST.test(commandText(each.words)));

const isPlain = (statement: Statement): boolean =>
  startsPytest(statement) &&
  statement.commands.every(
    (each) =>
      ONLY_OUTPUT_FLAGS.test(commandText(each.words).replace(PYTEST, "")) &&
      !each.source.isComputed &&
      Object.keys(variablesSetFor(each)).length === 0,
  );

export const pytestIn = (call: Call): Statement[] => statementsIn(call).filter(startsPytest);

/** The pytest commands that Assay's own run replaces: they choose no tests, and no set-up comes before them. */
export function plainPytestIn(call: Call): Statement[] {
  const statements = statementsIn(call);
  const setUp = statements.findIndex((each) => !isPlain(each) && purposeOf(each) === "unknown" && acts(each.commands));
  return statements.slice(0, setUp < 0 ? undefined : setUp).filter(isPlain);
}
