import { setting } from "./variables.ts";

const LEVELS = ["DEBUG", "INFO"];

/** Writes to standard error, since standard output may carry the protocol. Quiet unless the log level asks. */
export function log(level: "DEBUG" | "INFO", message: string): void {
  const wanted = LEVELS.indexOf(setting("LOG_LEVEL")?.value.toUpperCase() ?? "");
  if (wanted >= 0 && LEVELS.indexOf(level) >= wanted) console.error(`assay ${level}: ${message}`);
}

/** For what the user has to mend by hand, and no reply is about. */
export const warn = (message: string): void => console.error(`assay: ${message}`);
