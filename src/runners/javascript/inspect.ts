import type { Fact } from "../../model/diagnosis.ts";
import { findNode } from "../../project/node.ts";
import { newerThanTested } from "../inspect.ts";
import type { Place } from "../runner.ts";

const NEWEST_TESTED = "24";

/** For `assay doctor`: the Node that a package's tests run on. */
export function aboutNode({ home, workspace }: Place): Fact {
  const { version, reason, mismatch } = findNode(home, workspace);
  return { name: "node", found: version, reason, note: mismatch ?? newerThanTested(version, NEWEST_TESTED) };
}
