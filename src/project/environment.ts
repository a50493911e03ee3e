import { delimiter } from "node:path";

/** Assay's environment with `folders` first on the path, whatever case Windows gives that variable. */
export function withPath(folders: string): NodeJS.ProcessEnv {
  const name = Object.keys(process.env).find((each) => each.toUpperCase() === "PATH") ?? "PATH";
  return { ...process.env, [name]: [folders, process.env.PATH].filter(Boolean).join(delimiter) };
}
