// Decides where the mutants run: in how many copies, and which of them in a runner that stays up.

import { dirname } from "node:path";
import { splitId } from "../../model/ids.ts";
import type { Likeliest } from "../../model/mutants/likeliest.ts";
import type { Trials } from "../../model/mutants/trials.ts";
import { settingsFor } from "../../project/settings.ts";
import { RUNNERS } from "../../runners/registry.ts";
import { FreshLane } from "./fresh-lane.ts";
import { KeptLane } from "./kept-lane.ts";
import type { Findings } from "./memory.ts";
import type { Setting, Workspace } from "./workspace.ts";

interface Work {
  trials: Trials;
  likeliest: Likeliest;
  findings: Findings;
  setting: Setting;
}

export async function tryInLanes(
  { trials, likeliest, findings, setting }: Work,
  workspaceAt: (at: number) => Promise<Workspace>,
): Promise<void> {
  const { base, change } = setting;
  const workers = change.sources.map(({ path }) => {
    const set = settingsFor(base.project.folder(dirname(path))).find(({ mutate_workers }) => mutate_workers);
    return set?.mutate_workers ?? 1;
  });
  const [framework, ...others] = findings.frameworks;
  const staysUp = others.length === 0 ? RUNNERS.find(({ name }) => name === framework)?.staysUp : undefined;
  const { reach } = likeliest;
  const isIsolated = Object.values(reach.files).every((each) => each.isIsolated);
  // A fork cannot change code that has run before it, and a build has to run for each mutant.
  const kept = trials.allowShortcut(({ probe }) =>
    staysUp === "forks" ? !reach.isShared(probe) : staysUp === "reloads" && isIsolated && !findings.hasBuilt,
  );
  const facts = {
    files: likeliest.inTurn(kept.flatMap((each) => trials.untried(each).map((id) => splitId(id).file))),
    setAside: findings.setAside,
    startSeconds: staysUp === "reloads" ? findings.startSeconds : undefined,
  };
  const lanes = Array.from({ length: Math.min(...workers, trials.remaining) }, async (_, at) => {
    const workspace = await workspaceAt(at);
    workspace.skipsTypes = findings.skipsTypes;
    // One after the other: the runner that stays up may hold a port or a database that a new one needs.
    const lane = new KeptLane(workspace, facts);
    await trials.work(lane).finally(() => lane.close());
    await trials.work(new FreshLane(workspace, findings.startSeconds, findings.setAside));
  });
  const failed = (await Promise.allSettled(lanes)).find((each) => each.status === "rejected");
  if (failed) throw failed.reason;
}
