import { homedir } from "node:os";
import { Refusal } from "../../model/refusal.ts";
import type { Project } from "../../project/project.ts";
import { limitsOf } from "../../system/capture.ts";
import { attempt, realPath } from "../../system/files.ts";
import { ALL_CLIENTS, type Named } from "./clients.ts";
import { ConfigFile } from "./config-file.ts";
import { detectClients } from "./detect.ts";
import { Draft, Drafts, Uneditable } from "./drafts.ts";
import { INSTALL_IT, lastingCopyFor, makeCopy } from "./lasting-copy.ts";
import { stepsToAdd, stepsToRemove } from "./plan.ts";
import { servesThisProject } from "./server-entry.ts";
import type { Context, Step } from "./step.ts";

export interface InitOptions {
  hooks?: boolean;
  remove?: boolean;
  print?: boolean;
}

const GIT_SECONDS = 10;
const namesOf = (clients: readonly Named[]): string => clients.map(({ name }) => name).join(", ");

/** Sets Assay up in one client, or in those that the project uses. */
export async function init(name: string | undefined, project: Project, options: InitOptions): Promise<void> {
  if (options.print && options.remove) throw new Refusal("--print cannot be combined with --remove.");
  const copy = lastingCopyFor(project.env);
  const context = { ...contextFor(project), copy: options.print ? undefined : copy };
  const named = name === undefined ? undefined : [clientNamed(name, options)];
  const writesHooks = options.hooks && !options.remove && !options.print;
  if ((!named || writesHooks) && project.root === realPath(homedir()))
    throw new Refusal("This is your home folder, whose settings apply to every project. Run init in a project.");
  if (options.remove) return remove(named, options, context);
  const clients = named ?? detected(context, options);
  const plans = await Promise.all(clients.map((each) => stepsToAdd(each, Boolean(options.hooks), context)));
  if (options.print && copy)
    console.error(`These paths are in a cache, and stop working when it is emptied. ${INSTALL_IT}`);
  if (options.print) return print(plans, options);

  if (copy) makeCopy(copy);
  const changed = applyAll(plans.flat(), context, "Fix it, or add by hand what init shows with --print.");
  const lines = clients.flatMap(({ client }, at) => {
    const steps = plans[at] ?? [];
    const next = steps.some((step) => changed.includes(step)) ? [client.next, options.hooks && client.hooks?.next] : [];
    return [...steps.flatMap((step) => linesFor(step, changed.includes(step))), ...next];
  });
  const local = new Set(changed.filter(({ isLocal }) => isLocal).map(({ file }) => project.relative(file)));
  if (local.size > 0) lines.push(`Paths of this machine are now in ${[...local].join(", ")}. Do not commit them.`);
  if (copy) lines.push(`Assay ran from a cache, so clients start a copy in ${copy.to}. Running init again updates it.`);
  console.log([...new Set(lines)].filter(Boolean).join("\n"));
}

function contextFor(project: Project): Context {
  const { root, env } = project;
  const git = project.git(root, limitsOf(GIT_SECONDS, new AbortController().signal));
  return {
    root,
    env,
    platform: process.platform,
    read: (file) => attempt(() => new ConfigFile(new Drafts(root).open(file)).get([])),
    isCommitted: (file) => git.run(["--literal-pathspecs", "ls-files", "--", file]).then(Boolean, () => false),
  };
}

function clientNamed(name: string, { hooks }: InitOptions): Named {
  const found = ALL_CLIENTS.find((each) => each.name === name);
  if (!found) throw new Refusal(`There is no client "${name}". Use: ${namesOf(ALL_CLIENTS)}.`);
  if (hooks && !found.client.hooks) {
    const others = namesOf(ALL_CLIENTS.filter(({ client }) => client.hooks));
    throw new Refusal(`--hooks: ${name} has no stop hook. Leave --hooks out, or use: ${others}.`);
  }
  return found;
}

function detected(context: Context, { hooks, print }: InitOptions): Named[] {
  const found = detectClients(context, homedir());
  if (found.length === 0) {
    const usable = namesOf(ALL_CLIENTS.filter(({ client }) => !hooks || client.hooks));
    const example = `assay init claude-code${hooks ? " --hooks" : ""}`;
    throw new Refusal(
      `No client was found in this project or on this machine. Name one, as in "${example}": ${usable}.`,
    );
  }
  return found.map(({ name, why }) => {
    const named = clientNamed(name, {});
    const lack = hooks && !named.client.hooks ? " It has no stop hook, so it gets only the server." : "";
    (print ? console.error : console.log)(`Found ${name}: ${why}.${lack}`);
    return named;
  });
}

function remove(named: Named[] | undefined, { hooks = false }: InitOptions, context: Context): void {
  const here =
    named ?? ALL_CLIENTS.filter(({ client }) => !client.servesOneProject || servesThisProject(client, context));
  const steps = stepsToRemove(
    here.map(({ client }) => client),
    hooks,
    context,
  );
  const changed = applyAll(steps, context, "Fix it, or remove Assay from it by hand.");
  const lines = steps.flatMap((step) => linesFor(step, changed.includes(step)));
  console.log(lines.join("\n") || "There is nothing to remove.");
  if (hooks && changed.length > 0)
    console.log("The server's entry stays. Without --hooks, --remove takes that out too.");
}

/** Gives the steps that changed a file. */
function applyAll(steps: readonly Step[], { root }: Context, advice: string): Step[] {
  const drafts = new Drafts(root);
  try {
    const changed = steps.filter((step) => {
      const draft = drafts.open(step.file);
      const before = draft.text;
      step.apply(draft);
      return draft.text !== before;
    });
    drafts.save();
    return changed;
  } catch (error) {
    throw error instanceof Uneditable ? new Refusal(`${error.message} No file was changed. ${advice}`) : error;
  }
}

function linesFor({ file, part, does, notes = [], warnings = [] }: Step, isChanged: boolean): string[] {
  if (!isChanged) return does === "update" ? [`${file} already has ${part}.`, ...warnings] : warnings;
  const done = { add: `Added ${part} to`, update: `Updated ${part} in`, remove: `Removed ${part} from` }[does];
  return [`${done} ${file}`, ...notes, ...warnings];
}

/** Each file as it would be if it held only Assay's parts. */
function print(plans: readonly Step[][], { hooks }: InitOptions): void {
  // Without --hooks, a client's output is one document that a program can parse.
  const steps = plans.flatMap((plan) => (hooks ? plan : plan.slice(0, 1))).filter(({ does }) => does !== "remove");
  for (const file of new Set(steps.map((step) => step.file))) {
    const draft = new Draft(file);
    for (const step of steps) if (step.file === file) step.apply(draft);
    console.error(`For ${file}:`);
    process.stdout.write(draft.text);
  }
}
