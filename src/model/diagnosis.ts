/** One thing that `assay doctor` looked for. */
export interface Fact {
  /** The package's folder, from the root. */
  path?: string;
  name: string;
  /** Such as a version or a path. */
  found?: string;
  /** Why this one. */
  reason?: string;
  /** A checker's command, as the project states it. */
  command?: string;
  /** Worth knowing, though nothing is missing. */
  note?: string;
  /** What is wrong, and how to fix it. */
  problem?: string;
}
