/** @param {number[]} numbers */
export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/**
 * @template T
 * @param {() => Promise<T>} work
 */
export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { value, seconds: (performance.now() - start) / 1000 };
}

/**
 * Times two sides back to back, swapping which goes first, so that drift in the machine's speed falls on both.
 * Each side gives its median time and its last value; `ratio` is the median of the pairs' own ratios.
 * @template N, A
 * @param {number} pairs
 * @param {() => Promise<N>} native
 * @param {() => Promise<A>} assay
 */
export async function paired(pairs, native, assay) {
  const nativeFirst = async () => ({ native: await timed(native), assay: await timed(assay) });
  const assayFirst = async () => ({ assay: await timed(assay), native: await timed(native) });
  let last = await nativeFirst();
  const all = [last];
  while (all.length < pairs) {
    last = await (all.length % 2 === 1 ? assayFirst() : nativeFirst());
    all.push(last);
  }
  const ratios = all.map((pair) => pair.assay.seconds / pair.native.seconds);
  return {
    native: { value: last.native.value, seconds: median(all.map((pair) => pair.native.seconds)) },
    assay: { value: last.assay.value, seconds: median(all.map((pair) => pair.assay.seconds)) },
    ratio: median(ratios),
    ratios,
  };
}

/**
 * How many times as fast Assay is.
 * @param {{ ratios: number[] }} timing
 */
export function inverse(timing) {
  const ratios = timing.ratios.map((ratio) => 1 / ratio);
  return { ratio: median(ratios), ratios };
}
