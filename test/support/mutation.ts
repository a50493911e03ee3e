import type { MutantResult } from "../../src/model/mutants/result.ts";
import { runCli } from "./cli.ts";
import { type Files, Project, source } from "./project.ts";
import { committed } from "./repository.ts";

export const PYTEST = { "pytest.ini": "[pytest]\npythonpath = .\n" };

export const FEE = source`
  def fee(age):
      if age < 18:
          return 0
      return 5
`;
export const WEAK_TEST = "from shop import fee\n\ndef test_fee():\n    assert fee(5) == 0\n    assert fee(40) == 5\n";
export const EDGE_TEST = "\ndef test_edge():\n    assert fee(18) == 5\n";

/** `before` is committed, and `change` is not. */
export function changed(change: Files, before: Files = {}, project = new Project(PYTEST)): Project {
  project.write(before);
  committed(project).write(change);
  return project;
}

/** The command's whole result. `fates` has a line for each mutant. */
export async function mutate(project: Project, ...flags: string[]) {
  const result = JSON.parse((await runCli(project, "mutate", "--json", ...flags)).stdout);
  const mutants: MutantResult[] = result.mutants ?? [];
  const shown = ({ line, change }: MutantResult) => `${line} ${change}`;
  return {
    ...result,
    fates: mutants.map((each) => `${shown(each)}: ${each.fate}`),
    survived: mutants.filter(({ fate }) => fate === "survived").map(shown),
  };
}

/** A file outside the project, to which code in a copy can add a line. */
export function journal(project: Project) {
  project.env.JOURNAL = project.path("../journal");
  project.write({ "../journal": "" });
  return () => {
    const lines = project.read("../journal").split("\n").filter(Boolean);
    project.write({ "../journal": "" });
    return lines;
  };
}

export const NOTE =
  'import os\ndef note(text):\n    with open(os.environ["JOURNAL"], "a") as file: file.write(f"{text}\\n")\n';
