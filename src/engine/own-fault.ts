import { escapeRegExp } from "../model/text.ts";
import { reporterPath } from "../system/installation.ts";

/** The line in which a runner says that Assay's reporter did not load. One that has loaded reports its own faults. */
export function ownFaultIn(output: string): string | undefined {
  const folder = escapeRegExp(reporterPath("."));
  const signs = [
    'Error importing plugin "assay_plugin".*',
    // A Python traceback that ends in Assay's code.
    '^ +File "<assay>.*\\n(?: {4}.*\\n)*\\w+.*',
    `Cannot find module '${folder}.*`,
    // Node starts an uncaught error with the place that threw it.
    `^${folder}.*:\\d+\\n.*\\n.*\\n+\\w*Error\\b.*`,
  ];
  return new RegExp(signs.join("|"), "m").exec(output)?.[0];
}
