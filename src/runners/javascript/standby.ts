import { join } from "node:path";
import type { StandbyJob } from "../../../protocol/settings.ts";
import { JOB_DESCRIPTOR, SETTINGS_VARIABLE, STANDBY_FLAG } from "../../../protocol/settings.ts";
import { installMarkersIn } from "../../changes/snapshot.ts";
import { digest } from "../../system/cache.ts";
import { realPath, statOf, upwards } from "../../system/files.ts";
import type { Job, Launch } from "../runner.ts";

interface EarlyStart {
  /** The script of a cold start, and the one that stands by for it. */
  cold: string;
  standby: string;
  /** The module that the runner imports before it reads anything of the project. */
  library: string;
}

/** Gives the run to a waiting standby, if there is one, and starts another afterwards. */
export function withStandby(launch: Launch, job: Job, { cold, standby, library }: EarlyStart): Launch {
  const { standbys } = job;
  const { program, args, cwd } = launch.command;
  const { [SETTINGS_VARIABLE]: settings = "", ...env } = launch.command.env;
  // A wrapper, a Node flag or these variables may bring in project code, or measure the start.
  const isPlain = args[0] === cold && !loadsCode(env);
  if (!standbys || job.listing || !isPlain || process.platform === "win32") return launch;
  const command = { program, cwd, env, args: [standby, STANDBY_FLAG, installation(cwd), realPath(library)] };
  const started = standbys.take(command, { args, settings, output: job.output } satisfies StandbyJob);
  let isHeard = !started;
  return {
    ...launch,
    started,
    translate(event) {
      isHeard = true;
      return launch.translate?.(event) ?? [event];
    },
    after(run) {
      // After a standby that gave up, `run` is the cold one, which has kept its own record.
      if (isHeard) launch.after?.(run);
      // Once the reply is on its way.
      if (run.status !== "error") setImmediate(() => standbys.prepare(command, JOB_DESCRIPTOR));
    },
  };
}

const loadsCode = ({ NODE_OPTIONS = "", NODE_V8_COVERAGE }: NodeJS.ProcessEnv): boolean =>
  Boolean(NODE_V8_COVERAGE) || !/^(\s*--(max[-_]old[-_]space[-_]size=\d+|no-warnings))*\s*$/.test(NODE_OPTIONS);

/** Changes with an install, and with the manifests that Node remembers. A standby started under another is discarded. */
function installation(home: string): string {
  const paths = upwards(home).flatMap((folder) => [join(folder, "package.json"), ...installMarkersIn(folder)]);
  return digest(JSON.stringify(paths.map((path) => statOf(path)?.ctimeMs)));
}
