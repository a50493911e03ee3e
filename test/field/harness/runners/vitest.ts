import { jest } from "./jest.ts";
import type { Runner } from "./runner.ts";

/** Vitest writes Jest's format, and names tests as Jest does. */
export const vitest: Runner = {
  ...jest,
  reporting: (file) => ({ args: ["--reporter=default", "--reporter=json", `--outputFile.json=${file}`] }),
};
