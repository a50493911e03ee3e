import { lstatSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { type SuiteOptions, serverOf } from "../../assertions/judge.ts";
import { Placeholders } from "../../assertions/placeholders.ts";
import type { Case } from "../../assertions/suite.ts";
import type { Target } from "../../assertions/watch/file-poller.ts";
import { isScript, type Source, sourcesOf } from "../../assertions/watch/server-source.ts";
import { groupBy } from "../../model/group-by.ts";
import { GitIgnore } from "../../project/git-ignore.ts";
import { isNamedAs } from "../../project/ignore.ts";
import { DEFAULT_TIMEOUT_SECONDS, limitsOf } from "../../system/capture.ts";
import { attempt, upwards } from "../../system/files.ts";
import { Git } from "../../system/git.ts";
import { repositoryOf } from "../../system/repository.ts";
import { isNeverWatched, Unwatched } from "../watch/unwatched.ts";

/** Logs, databases and the like, which a server writes as it runs. */
const SERVER_OUTPUT = /\.(log(\.\d+)?|pid|tmp|(db|sqlite3?|duckdb)([-.](wal|shm|journal))?)$/;

/** A path that `assay assert watch` looks at, and why. */
export type Watched = Target & { role: "suite" | "fixture" | "server" | "also" };

const isOutput = (path: string, isFolder: boolean): boolean => !isFolder && SERVER_OUTPUT.test(path);

/** The answers are kept, since each poll asks again. */
function watched(role: Watched["role"], path: string, ...rules: Target["ignores"][]): Watched {
  const answers = new Map<string, boolean>();
  function ignores(entry: string, isFolder: boolean): boolean {
    const answer = answers.get(entry) ?? rules.some((rule) => rule(entry, isFolder));
    answers.set(entry, answer);
    return answer;
  }
  return { role, path: resolve(path), ignores };
}

/** What the flags name counts even if git ignores it. */
export const namedTargets = (suite: string, fixture: string | undefined, more: readonly string[]): Watched[] => [
  watched("suite", suite, isNeverWatched, isOutput),
  ...(fixture ? [watched("fixture", fixture, isNeverWatched)] : []),
  ...more.map((path) => watched("also", path, isNeverWatched)),
];

/** The source of the servers that these cases start, and the audit logs that they read. */
export async function foundTargets(cases: readonly Case[], options: SuiteOptions): Promise<Watched[]> {
  const assertions = cases.flatMap(({ assertion }) => (assertion && !assertion.skip ? assertion : []));
  const servers = assertions.flatMap((each) => (each.trajectory?.length ? [] : serverOf(each, options)));
  const sources = distinct(servers).flatMap((server) => sourcesOf(server, process.cwd(), options.env));
  const targets = await Promise.all(distinct(sources).map((source) => targetsOf(source, options)));
  const logs = assertions.flatMap(({ audit_log }) =>
    audit_log ? watched("also", new Placeholders(options.fixture).fillOrDrop(audit_log)) : [],
  );
  return distinct([...targets.flat(), ...logs]);
}

const distinct = <Item>(items: Item[]): Item[] =>
  [...groupBy(items, (item) => JSON.stringify(item)).values()].flatMap((alike) => alike.slice(0, 1));

async function targetsOf({ folder, entry }: Source, { env, signal }: SuiteOptions): Promise<Watched[]> {
  if (!folder) return entry ? [watched("server", entry)] : [];
  const repository = repositoryOf(folder);
  const top = repository && !new GitIgnore(repository).ignores(folder, true) ? repository : folder;
  const unwatched = await Unwatched.read(new Git(top, env, limitsOf(DEFAULT_TIMEOUT_SECONDS, signal)), env);
  // Editors and agents keep their state in hidden folders, and a link may lead anywhere.
  const isForeign = (path: string, isFolder: boolean): boolean =>
    isFolder && (isNamedAs(basename(path), "hidden") || attempt(() => lstatSync(path).isSymbolicLink()) === true);
  const project = watched("server", folder, isOutput, isForeign, unwatched.hasEntry.bind(unwatched));
  if (!entry) return [project];
  const built = upwards(dirname(entry), folder).findLast((each) => each !== folder && project.ignores(each, true));
  if (!built && !project.ignores(entry, false)) return [project];
  // A built script loads its neighbours. A binary does not, and its folder may be huge.
  return [project, watched("server", built && isScript(entry) ? built : entry, isNeverWatched, isOutput)];
}
