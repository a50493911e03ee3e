// Starts the project's Vitest through its API, because `--reporter` would replace the configured reporters.
import { pathToFileURL } from "node:url";
import { openChannel } from "../../protocol/channel.ts";
import { allOf } from "../../protocol/selection.ts";
import { STANDBY_FLAG, takeSettings } from "../../protocol/settings.ts";
import type { RecordEvent } from "../../protocol/uses.ts";
import type { VitestExtra } from "../../protocol/vitest.ts";
import { standBy } from "../shared/standby.ts";
import { type VitestCoverage, withCoverage } from "./coverage.ts";
import { Reporter } from "./reporter.ts";
import { serveVitest } from "./trials.ts";
import { traceMain } from "./uses.ts";

const RUN_ONCE = { run: true, watch: false, ui: false };
/** The reporter decides which errors outside tests spoil a listing. */
const FOR_LISTING = { testNamePattern: "(?!)", coverage: { enabled: false }, dangerouslyIgnoreUnhandledErrors: true };

async function main(): Promise<void> {
  const isStandby = process.argv[2] === STANDBY_FLAG;
  let send: ((event: RecordEvent) => void) | undefined;
  if (isStandby) {
    // Before the import, since modules copy the functions of `fs`.
    traceMain(() => send);
    await standBy(process.argv.at(-1) ?? "");
  }
  const [api = "", ...args] = process.argv.slice(2);
  const settings = takeSettings<VitestExtra>();
  if (!settings) throw new Error("This script is started by Assay.");
  if (settings.record) send = openChannel(settings.events);
  if (send && !isStandby) traceMain(() => send);
  const { createVitest, parseCLI, startVitest } = await import(pathToFileURL(api).href);
  const { filter, options: parsed } = parseCLI(["vitest", ...args]);
  const { reporter: fromCommandLine, ...options } = { ...parsed, ...settings.extra.options, ...RUN_ONCE };
  if (parsed.testNamePattern)
    options.testNamePattern = allOf(parsed.testNamePattern, settings.extra.options.testNamePattern);
  // As on the command line, it adds to the config's list. Even an undefined `exclude` would replace that.
  if (options.exclude) options.cliExclude = [options.exclude].flat();
  delete options.exclude;
  if (settings.listing) Object.assign(options, FOR_LISTING);

  const { coverage, provider } = settings.extra;
  const coverageFlags = options.coverage;
  if (coverage || settings.inspect || settings.mutating) options.coverage = { enabled: Boolean(coverage) };

  if (settings.mutating?.requests) await serveVitest(settings, (more) => createVitest("test", { ...options, ...more }));

  const addReporter = {
    name: "assay",
    config(config: { root?: string; test?: { reporters?: unknown; coverage?: VitestCoverage } }): void {
      config.test ??= {};
      const configured = { ...config.test.coverage, ...coverageFlags };
      if (coverage) config.test.coverage = withCoverage(configured, coverage, config.root ?? ".", provider);
      const theirs = settings.listing ? [] : [fromCommandLine ?? config.test.reporters ?? []].flat();
      config.test.reporters = [new Reporter(settings), ...theirs];
    },
  };
  const filters = options.filters ?? (settings.paths.length > 0 && !settings.keepsOwnFiles ? [] : filter);
  const vitest = await startVitest("test", filters, options, { plugins: [addReporter] });
  await vitest?.exit();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
