import type { Progress } from "../model/results.ts";

export function progressText({ done, total, failing }: Progress): string {
  if (total === 0) return "loading tests";
  return `${done}/${total} tests${failing > 0 ? `, ${failing} failing` : ""}`;
}
