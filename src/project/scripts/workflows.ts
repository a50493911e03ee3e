import { asCommand } from "../../model/text.ts";
import { yamlKeys } from "../yaml.ts";
import { unfolded } from "./task-text.ts";

/** The commands that the checkers' own actions run, by their inputs. */
const ACTIONS: Record<string, ((inputs: Record<string, unknown>) => string) | undefined> = {
  "astral-sh/ruff-action": ({ args = "check", src = "" }) => `ruff ${args} ${src}`,
  "psf/black": ({ options = "", src = "." }) => `black ${options} ${src}`,
  "jakebailey/pyright-action": ({ project, "verify-types": verified }) =>
    `pyright ${project ? `-p ${project}` : ""} ${verified ? `--verifytypes ${verified}` : ""}`,
};

/** Each job is a task. `unknown` stands for an expression. A step in another folder runs another package's tests. */
export function fromWorkflow(text: string, unknown: string): string[][] {
  const workflow = yamlKeys(text);
  type Table = Record<string, unknown>;
  const scriptOf = (step: Table, job: Table): string[] => {
    const folder = [step, ...[job, workflow].map(({ defaults }) => Object(defaults).run)]
      .map((each) => Object(each)["working-directory"])
      .find(Boolean);
    const written = step.run ?? ACTIONS[String(step.uses).replace(/@.*/s, "")]?.(Object(step.with));
    if (typeof written !== "string" || (folder && !unknown)) return [];
    const variables = { ...Object(workflow.env), ...Object(job.env), ...Object(step.env) };
    const { DJANGO_SETTINGS_MODULE: settings } = variables;
    const run = written.replace(/\$\{\{ *env\.(\w+) *\}\}|\$\{(\w+)\}|\$(\w+)/g, (text, ...names) =>
      Object.hasOwn(variables, names.find(Boolean)) ? String(variables[names.find(Boolean)]) : text,
    );
    const mayFail = step["continue-on-error"] === true || job["continue-on-error"] === true;
    const lines = [
      folder && asCommand(["cd", String(folder)]),
      typeof settings === "string" && `export DJANGO_SETTINGS_MODULE=${settings}`,
      mayFail ? `{\n${run}\n} || true` : run,
    ];
    return [unfolded(lines.filter(Boolean).join("\n")).replace(/\$\{\{.*?\}\}/g, () => unknown)];
  };
  const jobs: Table[] = Object.values(Object(workflow.jobs)).map(Object);
  return jobs.map((job) => [job.steps].flat().flatMap((step) => scriptOf(Object(step), job)));
}
