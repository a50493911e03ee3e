// For tests that call Assay's own code, with no build and no runner.
import type { Folder } from "../../src/project/folder.ts";
import { Project as Index } from "../../src/project/project.ts";
import { type Files, Project } from "./project.ts";

/** Assay's index of a throwaway project. */
export const indexOf = ({ root, env }: Project): Index => new Index({ root, env });

/** The top folder of a throwaway project with these files. */
export function folderWith(files: Files): Folder {
  const project = new Project(files, []);
  return indexOf(project).folder(project.root);
}
