import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Failure } from "../model/results.ts";
import { statOf } from "../system/files.ts";
import type { Reply } from "./tool.ts";

const MOST_IMAGES = 3;
/** Models refuse larger images. */
const MOST_BYTES = 3_500_000;

/** The pictures that the runner saved for these failures, unless a later run has replaced them. */
export function screenshots(failures: readonly Failure[], root: string): Reply["images"] {
  return failures
    .flatMap((failure) => failure.attachments ?? [])
    .flatMap(({ path, contentType = "", modified }) => {
      const file = resolve(root, path);
      const stats = /^image\/(png|jpeg)$/.test(contentType) ? statOf(file) : undefined;
      return stats && stats.mtimeMs === modified && stats.size <= MOST_BYTES ? { file, mimeType: contentType } : [];
    })
    .slice(0, MOST_IMAGES)
    .map(({ file, mimeType }) => ({ data: readFileSync(file, "base64"), mimeType }));
}
