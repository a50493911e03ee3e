/** A reply in its two forms. Each is complete alone. */
export interface Rendered<Data extends object = object> {
  text: string;
  data: Data;
}

export const budgetFor = (verbosity = 0): number => (verbosity >= 2 ? 24_000 : 8_000);

export const sizeOf = ({ text, data }: Rendered): number => Math.max(text.length, JSON.stringify(data).length);

/** The first candidate whose two forms both fit. Candidates go from full to brief, and the last must always fit. */
export function firstThatFits<Reply extends Rendered>(candidates: Iterable<Reply>, budget: number): Reply {
  let last: Reply | undefined;
  for (last of candidates) if (sizeOf(last) <= budget) break;
  if (!last) throw new Error("A reply needs at least one candidate.");
  return last;
}

/** `from`, then ever smaller counts, down to 0. */
export function* shrinking(from: number): Generator<number> {
  for (let count = from; count > 0; count = Math.floor(count * 0.75)) yield count;
  yield 0;
}

/** The object without its empty fields. */
export function compact<T extends object>(object: T): T {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || value === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
  return Object.fromEntries(Object.entries(object).filter(([, value]) => !isEmpty(value))) as T;
}

/** Close to what common tokenisers give for paths, names and numbers, where characters are a poor guide. */
export const estimateTokens = (text: string): number =>
  text.match(/ (?=\d)|\d{1,3}|[./_ ]?[A-Za-z][a-z]{0,6}|[^\w\s]{1,3}/g)?.length ?? 0;
