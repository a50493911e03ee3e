import { join } from "node:path";
import { cacheFolder, digest } from "../../system/cache.ts";
import { reporterPath } from "../../system/installation.ts";
import type { Command } from "../../system/supervisor.ts";
import type { Job, Launch } from "../runner.ts";

/** Where runs note the libraries that the next standby may import early. */
export const importsFile = (home: string, python: string): string =>
  join(cacheFolder("pytest"), `${digest(JSON.stringify([home, python]))}.imports`);

/** Gives the run to a waiting standby, if there is one, and starts another afterwards. */
export function withStandby({ program, args, cwd, env }: Command, job: Job): Pick<Launch, "started" | "after"> {
  const { standbys } = job;
  if (!standbys || job.listing) return {};
  const { ASSAY_PYTEST_SETTINGS: settings, ...constant } = env;
  const script = reporterPath("pytest/assay_standby.py");
  const command = { program, cwd, env: constant, args: [script, importsFile(cwd, program)] };
  return {
    started: standbys.take(command, { args: args.slice(2), settings, output: job.output }),
    // Once the reply is on its way.
    after: ({ status }) => void (status !== "error" && setImmediate(() => standbys.prepare(command))),
  };
}
