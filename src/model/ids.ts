/** A test's id is its file from the root, then `::` and the runner's name for it. */

const SEPARATOR = "::";
const LONGEST_SHOWN = 200;
const ELLIPSIS = "…";

export function joinId(file: string, name?: string): string {
  return name ? `${file}${SEPARATOR}${name}` : file;
}

/** Only the first separator counts: a name may hold any text. */
export function splitId(id: string): { file: string; name?: string } {
  const at = id.indexOf(SEPARATOR);
  if (at < 0) return { file: id };
  const name = id.slice(at + SEPARATOR.length);
  return name ? { file: id.slice(0, at), name } : { file: id.slice(0, at) };
}

export const nameIn = (id: string): string => splitId(id).name ?? id;

/** The id without a parametrised test's parameters. */
export const functionOf = (id: string): string => id.replace(/(::[\p{L}\p{N}_:]+)\[.*\]$/su, "$1");

/** Whether `id` is the test `outer`, or lies in the file, class, suite or parametrised function that it names. */
export function isWithin(id: string, outer: string): boolean {
  return id === outer || [SEPARATOR, "/", " > ", "["].some((joint) => id.startsWith(outer + joint));
}

/** A parameter can make an id longer than a whole reply. */
export function abbreviateId(id: string): string {
  return id.length > LONGEST_SHOWN ? id.slice(0, LONGEST_SHOWN).replace(/[\uD800-\uDBFF]$/, "") + ELLIPSIS : id;
}

/** The known ids that an abbreviated one stands for; any other id stands for itself. */
export function expandId(id: string, known: readonly string[]): string[] {
  const matches = id.endsWith(ELLIPSIS) ? known.filter((each) => abbreviateId(each) === id) : [];
  return matches.length > 0 ? matches : [id];
}
