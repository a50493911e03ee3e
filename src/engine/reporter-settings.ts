import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SETTINGS_VARIABLE, type Settings } from "../../protocol/settings.ts";
import type { Job } from "../runners/job.ts";
import type { Launch } from "../runners/runner.ts";
import { entriesOf, realPath } from "../system/files.ts";
import type { Command } from "../system/supervisor.ts";

export const filesOf = ({ scratch }: Job) => ({
  events: join(scratch, "events"),
  output: join(scratch, "output"),
  settings: join(scratch, "settings.json"),
});

/** What reporters read in the scratch folder, and which holds for one start only. */
export const leftBehindIn = ({ scratch }: Job): string[] =>
  entriesOf(scratch).flatMap(({ name }) => (/^(answer-\d+|failures)$/.test(name) ? join(scratch, name) : []));

/** Writes the reporter's settings, and gives the command that leads to them. */
export function withSettings({ command, extra }: Launch, job: Job, record: Partial<Settings>): Command {
  const { settings: path, ...files } = filesOf(job);
  const settings: Settings = {
    ...{ ...files, ...record, scratch: job.scratch, extra },
    listing: Boolean(job.listing),
    paths: job.targets.map((target) => realPath(target.path)),
    names: Object.fromEntries(job.targets.flatMap(({ path, names }) => (names ? [[realPath(path), names]] : []))),
    except: job.except?.map(realPath),
    keepsOwnFiles: Boolean(job.step?.shared),
    liftsFloor: Boolean(job.liftsFloor),
    needsFloorVerdict: Boolean(job.needsFloorVerdict),
    allowsMissing: Boolean(job.allowsMissing),
    showsOutput: Boolean(job.showsOutput),
    inspect: job.options.inspect && { ...job.options.inspect, top: realPath(job.folder.top) },
    mutating: job.options.mutating,
  };
  writeFileSync(path, JSON.stringify(settings));
  return { ...command, env: { ...command.env, [SETTINGS_VARIABLE]: path } };
}
