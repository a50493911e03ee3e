import { type Env, setting } from "./environment.ts";

const LEVELS = ["DEBUG", "INFO"];

let wanted = -1;

export function setLogLevel(env: Env): void {
  wanted = LEVELS.indexOf(setting("LOG_LEVEL", env)?.value.toUpperCase() ?? "");
}

/** Writes to standard error, since standard output may carry the protocol. Quiet unless the log level asks. */
export function log(level: "DEBUG" | "INFO", message: string): void {
  if (wanted >= 0 && LEVELS.indexOf(level) >= wanted) console.error(`assay ${level}: ${message}`);
}

/** For what the user has to fix by hand, and no reply is about. */
export const warn = (message: string): void => console.error(`assay: ${message}`);
