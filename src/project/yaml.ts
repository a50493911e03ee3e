import { parse } from "yaml";
import { attempt } from "../system/files.ts";

/** The top-level keys of another tool's YAML file. None if it does not parse: that tool will say why. */
export const yamlKeys = (text: string): Record<string, unknown> =>
  Object(attempt(() => parse(text.replace(/\r\n?/g, "\n"), { logLevel: "silent" })));
