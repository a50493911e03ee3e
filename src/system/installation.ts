import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { realPath } from "./files.ts";

const REPORTERS = realPath(fileURLToPath(new URL("reporters", import.meta.url)));

/** A file that is loaded into a runner. Every bundled chunk lies directly in dist/, beside `reporters`. */
export const reporterPath = (name: string): string => join(REPORTERS, name);

export const executablePath = (): string => reporterPath("../assay.js");
