import { NEEDS_UNIT, parseDuration } from "../../assertions/format/duration.ts";
import type { SuiteOptions } from "../../assertions/judge.ts";
import { DEFAULT_TIMEOUT_MS, type RunOptions } from "../../assertions/run-suite.ts";
import { type Case, loadCase, suiteFiles } from "../../assertions/suite.ts";
import { Refusal } from "../../model/refusal.ts";
import { statOf } from "../../system/files.ts";

/** A flag that is unknown or malformed: exit 2. */
export class BadFlag extends Error {}

const SWITCHES = ["json", "reuse-server", "fail-on-regression", "update", "overwrite", "include-writes", "fix", "help"];

/** Flags as Go reads them: one dash or two, and `--switch=false`. */
export class Flags {
  readonly positionals: string[] = [];
  private readonly values: Record<string, string | undefined> = {};

  constructor(args: readonly string[], names: readonly string[]) {
    const words = [...args];
    for (let word = words.shift(); word !== undefined; word = words.shift()) {
      const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word === "-h" ? "--help" : word) ?? [];
      if (name === undefined) {
        this.positionals.push(word);
        continue;
      }
      if (name !== "help" && !names.includes(name))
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

  suiteOptions(signal: AbortSignal): SuiteOptions {
    const timeout = this.text("timeout");
    const timeoutMs = timeout ? parseDuration(timeout) : DEFAULT_TIMEOUT_MS;
    if (timeoutMs === undefined) throw new BadFlag(`--timeout ${NEEDS_UNIT}`);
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

  cases(): Case[] {
    return suiteFiles(this.needed("suite"), this.text("fixture")).map(loadCase);
  }
}
