/** Something asked for cannot be done. The message names the cause and the fix, and becomes an `error` reply. */
export class Refusal extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
