import { isRecord } from "../json-values.ts";

const ROUND_NUMBERS = [0, 1, 0.5, 10, 100, 1000, 1e6, 1e9];

/** Values that are simpler than `value` by one step, the boldest first. `sample` is the plain value for its place. */
export function* simpler(value: unknown, sample: unknown): Generator<unknown> {
  if (JSON.stringify(value) === JSON.stringify(sample)) return;
  if (sample !== undefined) yield sample;
  if (typeof value === "number") yield* smallerNumbers(value);
  else if (typeof value === "string") yield* shorterWords(value);
  else if (Array.isArray(value)) yield* simplerLists(value, Array.isArray(sample) ? sample[0] : undefined);
  else if (isRecord(value)) yield* simplerObjects(value, isRecord(sample) ? sample : {});
}

/** From half of `size` down to 1. */
function* halves(size: number): Generator<number> {
  for (let half = Math.floor(size / 2); half >= 1; half = Math.floor(half / 2)) yield half;
}

function* smallerNumbers(value: number): Generator<number> {
  const [size, sign] = [Math.abs(value), Math.sign(value)];
  const tried = [...ROUND_NUMBERS, Math.trunc(size), ...[...halves(size)].map((half) => Math.trunc(size) - half)];
  const shorter = [1, 2].map((digits) => Math.trunc(size * 10 ** digits) / 10 ** digits);
  for (const smaller of new Set([...tried, ...shorter])) if (smaller < size) yield sign * smaller + 0;
}

/** Only plain words: a part of a path or a host would lead elsewhere. */
function* shorterWords(text: string): Generator<string> {
  if (!/^x\w*$/.test(text)) return;
  for (const size of ROUND_NUMBERS) if (size >= 1 && size < text.length) yield text.slice(0, size);
  for (const half of halves(text.length)) yield text.slice(0, -half);
}

function* simplerLists(items: unknown[], sample: unknown): Generator<unknown[]> {
  for (const half of halves(items.length)) {
    yield items.slice(0, -half);
    yield items.slice(half);
  }
  if (items.length === 1) yield [];
  for (const [at, item] of items.slice(0, 5).entries())
    for (const other of simpler(item, sample)) yield items.with(at, other);
}

function* simplerObjects(object: Record<string, unknown>, sample: Record<string, unknown>): Generator<unknown> {
  for (const key of Object.keys(object)) {
    const { [key]: _, ...without } = object;
    if (!Object.hasOwn(sample, key)) yield without;
  }
  for (const [key, value] of Object.entries(object))
    for (const other of simpler(value, sample[key])) yield { ...object, [key]: other };
}

/** The simplest value found for which `stillFails` holds. `stillFails` gives nothing to end the search. */
export async function shrink<Value>(
  value: Value,
  sample: Value,
  stillFails: (candidate: Value) => Promise<boolean | undefined>,
): Promise<Value> {
  const tried = new Set([JSON.stringify(value)]);
  let best = value;
  for (let isSimpler = true; isSimpler; ) {
    isSimpler = false;
    for (const candidate of simpler(best, sample) as Generator<Value>) {
      if (tried.has(JSON.stringify(candidate))) continue;
      tried.add(JSON.stringify(candidate));
      const fails = await stillFails(candidate);
      if (fails === undefined) return best;
      if (!fails) continue;
      [best, isSimpler] = [candidate, true];
      break;
    }
  }
  return best;
}
