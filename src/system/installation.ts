import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A file that is loaded into a runner. Every bundled chunk lies directly in dist/, beside `reporters`. */
export const reporterPath = (name: string): string => join(fileURLToPath(new URL("reporters", import.meta.url)), name);

export const executablePath = (): string => reporterPath("../assay.js");
