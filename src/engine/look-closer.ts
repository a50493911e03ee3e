// Where time ran out near a failure, the test runs again, and only the calls that matter are followed in depth.

import { type Focus, UNSEEN } from "../../protocol/inspect.ts";
import { type Call, type CallTree, failingFirst, type InspectedRun } from "../model/inspection.ts";
import { byDistance } from "../model/telling-calls.ts";

/** Only calls are taken from the second run, so it does no harm if looking times that one out. */
export async function lookCloser(
  run: InspectedRun,
  inspect: (ids: string[], focus: Focus) => Promise<InspectedRun>,
): Promise<void> {
  const [tree] = failingFirst(run.inspection.trees, run);
  const failure = run.failures.find(({ id }) => id === tree?.test);
  if (!tree || !failure) return;
  const treeWith = async (focus: Focus): Promise<CallTree | undefined> =>
    (await inspect([tree.test], focus)).inspection.trees.find(({ test }) => test === tree.test);

  const from = failure.at?.line;
  if (tree.isShortOfTime && from && !tree.calls.some((call) => call.from === from)) {
    tree.calls.push(...((await treeWith({ from }))?.calls.filter((call) => call.from === from) ?? []));
    return;
  }
  const [call] = byDistance(tree, failure).find(([each, distance]) => each.isShortOfTime && distance < 2) ?? [];
  if (!call?.number) return;
  const closer = (await treeWith({ number: call.number }))?.calls.find(({ number }) => number === call.number);
  if (closer && isSameCall(call, closer)) tree.calls[tree.calls.indexOf(call)] = closer;
}

function isSameCall(first: Call, second: Call): boolean {
  const endOf = ({ returned, raised }: Call): string => (returned ?? raised ?? UNSEEN).replace(/0x[\da-f]+/gi, "");
  return first.name === second.name && first.from === second.from && [UNSEEN, endOf(second)].includes(endOf(first));
}
