import type { Project } from "./project.ts";

/** Commits all that the project holds, in a new repository if it has none. */
export function committed(project: Project, ...ignored: string[]): Project {
  if (!project.has(".git")) {
    project.write({ ".gitignore": [".venv", "node_modules", "__pycache__", "*.log", ...ignored, ""].join("\n") });
    project.run("git", "init", "--quiet");
  }
  project.run("git", "add", "--all");
  project.run("git", "commit", "--quiet", "--message=A commit");
  return project;
}
