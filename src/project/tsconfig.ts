import { join } from "node:path";
import { parseTsconfig, type TsConfigJsonResolved } from "get-tsconfig";
import { attempt, isFolder } from "../system/files.ts";

/** The config that `tsc --project PATH` reads. */
export const tsconfigAt = (path: string): string => (isFolder(path) ? join(path, "tsconfig.json") : path);

/** With what it extends. Empty if it cannot be read: the compiler will say why. */
export const readTsconfig = (path: string): TsConfigJsonResolved => attempt(() => parseTsconfig(path)) ?? {};
