export interface AssertionsExtra {
  namePattern?: string;
  maxfail?: number;
}
