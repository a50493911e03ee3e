import type { Fact } from "../../model/diagnosis.ts";
import { firstLine } from "../../model/text.ts";
import { activated, brokenEnvironmentsIn, findPython, installCommand, shownPython } from "../../project/python.ts";
import { capture } from "../../system/capture.ts";
import { upwards } from "../../system/files.ts";
import type { Place } from "../runner.ts";

const PROBE = "import platform; print(platform.python_version()); import pytest; print(pytest.__version__)";

export async function inspect({ home, workspace, limits }: Place): Promise<Fact[]> {
  const python = await findPython(home, undefined, workspace, limits);
  const command = {
    program: python.path,
    args: ["-B", "-c", PROBE],
    cwd: home,
    env: activated(python, home, workspace),
  };
  const { stdout, stderr, startError } = await capture(command, limits);
  const [version, found] = stdout.trim().split(/\r?\n/);
  const shown = shownPython(python, workspace);
  const broken = `${shown} does not start (${firstLine(startError ?? stderr.trim())}). Make the environment anew.`;
  const lacking = `pytest cannot be imported. Install it with: ${installCommand("pytest", python, home, workspace)}`;
  return [
    { name: "pytest", found, problem: version && !found ? lacking : undefined },
    {
      name: "python",
      found: `${version} ${shown}`.trim(),
      reason: python.reason,
      problem: version ? undefined : broken,
    },
    ...upwards(home, workspace.topOf(home))
      .flatMap(brokenEnvironmentsIn)
      .map((folder) => ({
        name: "python",
        problem: `${workspace.relative(folder)} has lost its Python. Make it anew.`,
      })),
  ];
}
