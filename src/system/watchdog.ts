import { type ChildProcess, spawn } from "node:child_process";
import { attempt } from "./files.ts";

/** What must not outlive Assay. A negative pid is a process group. */
export interface Leftovers {
  pids?: readonly number[];
  folder?: string;
}

export interface Guard {
  update(leftovers: Leftovers): void;
  release(): void;
}

/**
 * Reads lists until its input closes, as it does when Assay is killed, and then acts on the last. A list is a line of
 * pids, then a line for each folder. The second try is for a folder that was still being written to, or is read-only.
 */
const SCRIPT = `
while IFS= read -r line; do
  case $line in /*) set -- "$@" "$line" ;; *) pids=$line; set -- ;; esac
done
[ -z "$pids" ] || kill -s KILL -- $pids
[ $# = 0 ] || command -p rm -rf "$@" || { command -p sleep 1; command -p chmod -R u+rwx "$@"; command -p rm -rf "$@"; }
`;

const guarded = new Map<Guard, Leftovers>();
let watchdog: ChildProcess | undefined;
let lastList = "";

/** Has a shell end the processes and remove the folder if Assay dies first. One shell serves all that is guarded. */
export function guard(leftovers: Leftovers): Guard {
  if (guarded.size === 0) watchdog = startWatchdog();
  const handle: Guard = {
    update(latest) {
      if (guarded.has(handle)) guarded.set(handle, latest);
      sendList();
    },
    release() {
      if (!guarded.delete(handle)) return;
      sendList();
      if (guarded.size === 0) dismissWatchdog();
    },
  };
  guarded.set(handle, leftovers);
  sendList();
  return handle;
}

function sendList(): void {
  const all = [...guarded.values()];
  // The shell would take the two halves of a name with a line break for other paths.
  const folders = all.flatMap(({ folder }) => (folder?.startsWith("/") && !folder.includes("\n") ? folder : []));
  const list = [all.flatMap(({ pids = [] }) => pids).join(" "), ...folders, ""].join("\n");
  if (list !== lastList) watchdog?.stdin?.write(list);
  lastList = list;
}

/** A system that has no shell, or refuses one, goes without this last resort. */
function startWatchdog(): ChildProcess | undefined {
  if (process.platform === "win32") return undefined;
  const child = attempt(() =>
    spawn("/bin/sh", ["-c", SCRIPT, "assay-watchdog"], {
      cwd: "/",
      env: {},
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    }),
  );
  child?.on("error", () => {}).unref();
  child?.stdin?.on("error", () => {});
  return child;
}

/** With an empty list it exits by itself, so this needs no signal. Assay waits for it, to leave no zombie. */
function dismissWatchdog(): void {
  watchdog?.stdin?.end();
  watchdog?.ref();
  watchdog = undefined;
}
