import type { CoverageSettings } from "./settings.ts";

export interface VitestExtra {
  /** Set over those of the command line. */
  options: Record<string, unknown>;
  /** A pattern over a test's tags, each written with `@`. */
  tags?: string;
  coverage?: CoverageSettings;
  /** The coverage provider that is installed. */
  provider?: string;
}
