import coerce from "semver/functions/coerce.js";
import gtr from "semver/ranges/gtr.js";

/** For `assay doctor`. `newest` is the newest that `npm run test:matrix` covers: "9.1" stands for every 9.1.x. */
export function newerThanTested(version: string | undefined, newest: string): string | undefined {
  if (!version || !gtr(coerce(version) ?? "0.0.0", newest)) return undefined;
  return `newer than ${newest}, the newest that Assay is tested with. If a result looks wrong, compare it with the project's own command.`;
}
