import type { Fact } from "../model/diagnosis.ts";
import { isAtLeast } from "../project/node-package.ts";
import { settingsIn } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Limits } from "../system/capture.ts";
import { Claim, type Suite } from "./runner.ts";

const REASONS: Record<Claim, string> = {
  [Claim.none]: "its test files are here",
  [Claim.possible]: "the package depends on it, or names no other",
  [Claim.configured]: "it has a config here",
  [Claim.scripted]: "the test script starts it",
};

/** The runner first, then what it runs on. Throws a `Refusal` for what is missing. */
export async function inspectSuite(
  { runner, home, step }: Suite,
  workspace: Workspace,
  limits: Limits,
): Promise<Fact[]> {
  const set = settingsIn(home, workspace).find(({ framework }) => framework === runner.name);
  const reason = set?.place ?? REASONS[step ? Claim.scripted : runner.claim(home)];
  const [own, ...others] = await runner.inspect({ home, workspace, limits });
  const note = own?.found && runner.newestTested && newerThanTested(own.found, runner.newestTested);
  return [{ name: runner.name, reason, note, ...own }, ...others];
}

/** `newest` is compared as far as it is spelled out, so every 9.1.x is within "9.1". */
export function newerThanTested(version: string, newest: string): string | undefined {
  const comparable = version.split(".").slice(0, newest.split(".").length).join(".");
  if (isAtLeast(newest, comparable)) return undefined;
  return `newer than ${newest}, the newest that Assay is tested with. If a result looks wrong, compare it with the project's own command.`;
}
