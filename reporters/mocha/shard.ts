import { relative } from "node:path";

const portable = (file: string): string => relative("", file).replaceAll("\\", "/");

/** Deals the files out in the order of their paths. Whole files, since a file's tests often rely on their order. */
export function sliceOf(files: readonly string[], shard: string): (file: string) => boolean {
  const [index = 1, count = 1] = shard.split("/").map(Number);
  const inOrder = files.map(portable).sort();
  const slices = new Map(inOrder.map((file, rank) => [file, (rank % count) + 1]));
  return (file) => (slices.get(portable(file)) ?? 1) === index;
}
