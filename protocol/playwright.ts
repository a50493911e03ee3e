export interface PlaywrightExtra {
  /** Of the `playwright` package. */
  folder: string;
  /** Patterns over a test's name, over the title that `--grep` sees, and over its tags. */
  keywords?: string;
  grep?: string;
  tags?: string;
}
