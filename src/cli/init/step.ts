import type { Env } from "../../system/environment.ts";
import type { Draft } from "./drafts.ts";
import type { LastingCopy } from "./lasting-copy.ts";

/** What init knows while it plans. */
export interface Context {
  root: string;
  env: Env;
  platform: string;
  /** The copy that commands are to name, in place of this installation. */
  copy?: LastingCopy;
  /** A config's value, or nothing if it does not parse. The step that edits it then says why. */
  read(file: string): unknown;
  isCommitted(file: string): Promise<boolean>;
}

/** One part of Assay's setup, to put in a file or take out of it. */
export interface Step {
  file: string;
  /** As messages name it. */
  part: string;
  does: "add" | "update" | "remove";
  apply(draft: Draft): void;
  /** For the user, if it changed the file. */
  notes?: string[];
  /** For the user in any case. */
  warnings?: string[];
  /** It names paths of this machine. */
  isLocal?: boolean;
}

/** Names the keys that a removal takes with it. Their values may be secrets. */
export const droppedKeysNotes = (keys: readonly string[]): string[] =>
  keys.length > 0 ? [`That also removed these keys: ${[...new Set(keys)].join(", ")}.`] : [];
