import { join } from "node:path";
import { JOB_DESCRIPTOR, STANDBY_FLAG } from "../../../protocol/settings.ts";
import { installMarkersIn } from "../../project/node-package.ts";
import { digest } from "../../system/cache.ts";
import type { Env } from "../../system/environment.ts";
import { realPath, statOf, upwards } from "../../system/files.ts";
import type { Launch, Standby } from "../runner.ts";

interface EarlyStart {
  /** The script of a cold start, and the one that stands by for it. */
  cold: string;
  standby: string;
  /** The module that the runner imports before it reads anything of the project. */
  library: string;
}

export function nodeStandby({ command }: Launch, { cold, standby, library }: EarlyStart): Standby | undefined {
  // A wrapper, a Node flag or these variables may bring in project code, or measure the start.
  if (command.args[0] !== cold || loadsCode(command.env) || process.platform === "win32") return undefined;
  const args = [standby, STANDBY_FLAG, installation(command.cwd), realPath(library)];
  return { command: { ...command, args }, descriptor: JOB_DESCRIPTOR, args: command.args };
}

const loadsCode = ({ NODE_OPTIONS = "", NODE_V8_COVERAGE }: Env): boolean =>
  Boolean(NODE_V8_COVERAGE) || !/^(\s*--(max[-_]old[-_]space[-_]size=\d+|no-warnings))*\s*$/.test(NODE_OPTIONS);

/** Changes with an install, and with the manifests that Node remembers. A standby started under another is discarded. */
function installation(cwd: string): string {
  const paths = upwards(cwd).flatMap((folder) => [join(folder, "package.json"), ...installMarkersIn(folder)]);
  return digest(JSON.stringify(paths.map((path) => statOf(path)?.ctimeMs)));
}
