export interface AssertionsExtra {
  /** The files and folders with assertions, for a run that names none. */
  found: string[];
  namePattern?: string;
  maxfail?: number;
}
