import { type ParserPlugin, parse } from "@babel/parser";

/** Reads JavaScript or TypeScript in the dialect that the file's name suggests. It throws if that fails. */
export function parseSource(file: string, text: string): ReturnType<typeof parse> {
  const dialect: ParserPlugin[] = /\.[cm]?ts$/.test(file)
    ? ["typescript"]
    : [file.endsWith(".tsx") ? "typescript" : "flow", "jsx"];
  const plugins: ParserPlugin[] = [...dialect, "decorators-legacy", "deprecatedImportAssert"];
  return parse(text, { sourceType: "unambiguous", allowReturnOutsideFunction: true, attachComment: false, plugins });
}
