import type { Fact } from "../model/diagnosis.ts";
import { settingsIn } from "../project/settings.ts";
import { Confidence } from "../runners/runner.ts";
import type { Limits } from "../system/capture.ts";
import { Tree } from "../trees/tree.ts";
import { detect } from "./packages.ts";
import type { Suite } from "./suite.ts";

const REASONS: Record<Confidence, string> = {
  [Confidence.none]: "its test files are here",
  [Confidence.possible]: "the package depends on it, or names no other",
  [Confidence.configured]: "it has a config here",
  [Confidence.scripted]: "the test script starts it",
};

/** For `assay doctor`: the runner and why it was chosen, then what it runs on. Refuses what is missing. */
export async function describeSuite({ runner, folder, step, reason }: Suite, limits: Limits): Promise<Fact[]> {
  const set = settingsIn(folder).find(({ framework }) => framework === runner.name);
  const why = set?.place ?? reason ?? REASONS[step ? Confidence.scripted : detect(runner, folder).confidence];
  const [own, ...others] = await runner.versions({ tree: new Tree(folder.project), folder, limits });
  return [{ name: runner.name, reason: why, ...own }, ...others];
}
