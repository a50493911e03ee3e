import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, totalmem, type } from "node:os";
import { systemPython } from "../../scripts/toolchains.mjs";

export function describeMachine() {
  return [
    `${availableParallelism()} cores (${cpus()[0]?.model.trim()})`,
    `${Math.round(totalmem() / 2 ** 30)} GiB`,
    type(),
    `Node ${process.versions.node}`,
    execFileSync(systemPython(), ["-V"], { encoding: "utf8" }).trim(),
  ].join(", ");
}
