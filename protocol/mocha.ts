export interface MochaExtra {
  namePattern?: string;
  maxfail?: number;
  shard?: string;
}
