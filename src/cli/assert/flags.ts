import { withOverride } from "../../assertions/client/server-settings.ts";
import type { Consent } from "../../assertions/consent.ts";
import type { Server } from "../../assertions/format/assertion.ts";
import { NEEDS_UNIT, parseDuration } from "../../assertions/format/duration.ts";
import type { SuiteOptions } from "../../assertions/judge.ts";
import { DEFAULT_TIMEOUT_MS, type RunOptions } from "../../assertions/run-suite.ts";
import { type Case, filterCases, loadCase, suiteFiles } from "../../assertions/suite.ts";
import { Refusal } from "../../model/refusal.ts";
import { statOf } from "../../system/files.ts";

/** A flag that is unknown or malformed: exit 2. */
export class BadFlag extends Error {}

const SWITCHES = [
  ...["json", "reuse-server", "fail-on-regression", "update", "overwrite", "include-writes", "fix", "help"],
  ...["strict", "call-tools", "detect-nondeterminism"],
];

/** Flags as Go reads them: one dash or two, and `--switch=false`. */
export class Flags {
  readonly positionals: string[] = [];
  private readonly values: Record<string, string | undefined> = {};

  /** `unlisted`: flags that are read, only to be refused with a reason. */
  constructor(args: readonly string[], names: readonly string[], unlisted: readonly string[] = []) {
    const words = [...args];
    for (let word = words.shift(); word !== undefined; word = words.shift()) {
      const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word === "-h" ? "--help" : word) ?? [];
      if (name === undefined) {
        this.positionals.push(word);
        continue;
      }
      if (name !== "help" && !names.includes(name) && !unlisted.includes(name))
        throw new BadFlag(`unknown flag --${name}. Use: --${names.join(" --")}`);
      this.values[name] = value ?? (SWITCHES.includes(name) ? "true" : words.shift());
      if (this.values[name] === undefined) throw new BadFlag(`--${name} needs a value`);
    }
  }

  text(name: string): string | undefined {
    return this.values[name] || undefined;
  }

  needed(name: string): string {
    const value = this.text(name);
    if (!value) throw new Refusal(`--${name} is required`);
    return value;
  }

  isOn(name: string): boolean {
    const value = this.values[name] ?? "false";
    if (!/^(1|0|t|f|true|false)$/i.test(value)) throw new BadFlag(`--${name} must be true or false`);
    return /^[1t]/i.test(value);
  }

  integer(name: string, fallback: number, least: number, most: number): number {
    const value = Number(this.text(name) ?? fallback);
    if (!Number.isInteger(value) || value < least || value > most)
      throw new BadFlag(`--${name} must be a whole number from ${least} to ${most}`);
    return value;
  }

  /** Names with commas between them. */
  list(name: string): string[] {
    return (this.text(name) ?? "").split(",").flatMap((each) => each.trim() || []);
  }

  milliseconds(name: string): number | undefined {
    const given = this.text(name);
    const value = given ? parseDuration(given) : undefined;
    if (given && value === undefined) throw new BadFlag(`--${name} ${NEEDS_UNIT}`);
    return value;
  }

  suiteOptions(signal: AbortSignal, defaultTimeoutMs = DEFAULT_TIMEOUT_MS): SuiteOptions {
    const timeoutMs = this.milliseconds("timeout") ?? defaultTimeoutMs;
    const fixture = this.text("fixture");
    if (fixture && !statOf(fixture)) throw new Refusal(`the fixture ${fixture} does not exist`);
    return { fixture, server: this.text("server"), docker: this.text("docker"), timeoutMs, signal, env: process.env };
  }

  runOptions(signal: AbortSignal): RunOptions {
    return {
      ...this.suiteOptions(signal),
      trials: this.integer("trials", 1, 1, 10_000),
      jobs: this.integer("jobs", 1, 1, 256),
      reuseServer: this.isOn("reuse-server"),
    };
  }

  /** The whole suite. */
  allCases(): Case[] {
    return suiteFiles(this.needed("suite"), this.text("fixture")).map(loadCase);
  }

  /** Those that `--filter` leaves. */
  cases(all = this.allCases()): Case[] {
    return filterCases(all, this.text("filter"));
  }

  consent(): Consent {
    return this.isOn("include-writes") ? "all" : this.list("include-tools");
  }

  /** For a command that has no assertion file to name its server. */
  server(): Server {
    const given = this.needed("server");
    const transport = this.text("transport")?.toLowerCase();
    const pairs = this.text("headers")
      ?.split(",")
      .map((pair) => /^\s*([^=\s]+)=(.*)$/.exec(pair)?.slice(1));
    if (pairs?.includes(undefined)) throw new BadFlag("--headers must be name=value pairs, separated by commas");
    const headers = pairs && Object.fromEntries(pairs as string[][]);
    if (transport === "http" || transport === "sse") return { transport, url: given, headers };
    if (transport && transport !== "stdio") throw new BadFlag("--transport must be stdio, http or sse");
    const server = withOverride({ headers }, given);
    return server.url ? server : { command: server.command, args: server.args?.length ? server.args : undefined };
  }
}
