// Stands in a test script for `npm run`, or for the runner while Assay runs the tests.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Arrival,
  type CurrentScript,
  type Plan,
  POLL_MS,
  quoteFor,
  type SharedFile,
} from "../../protocol/script.ts";

const [folder = "", role, ...words] = process.argv.slice(2);
const pathOf = (file: SharedFile): string => join(folder, file);

const read = (file: SharedFile): string => (existsSync(pathOf(file)) ? readFileSync(pathOf(file), "utf8") : "");
const noteCurrent = (script: CurrentScript): void => writeFileSync(pathOf("script"), JSON.stringify(script));

const { steps, cwd, shell, repeats }: Plan = JSON.parse(read("plan"));

function runStep(index: number): void {
  const caller = read("script");
  for (const { name, text, line, takesArguments } of steps[index] ?? []) {
    noteCurrent({ name, text });
    const env = { ...process.env, npm_lifecycle_event: name, npm_lifecycle_script: text };
    const full = takesArguments && words.length > 0 ? `${line} ${quoteFor(shell, words)}` : line;
    const [program = "", ...args] = [...(shell ?? []), full];
    const { status, signal, error } = spawnSync(program, args, { cwd, env, shell: !shell, stdio: "inherit" });
    if (status === 0) continue;
    if (error) console.error(error.message);
    const ending = signal ?? status ?? 1;
    // A script that passes on the failure of one that it called has nothing to add.
    if (JSON.parse(read("script") || "{}").ending !== ending) noteCurrent({ name, text, ending });
    process.exit(status ?? 1);
  }
  writeFileSync(pathOf("script"), caller);
}

function standInForRunner(): void {
  // A loop in the script has reached the runner again. Assay's one run may not cover these tests.
  if (existsSync(pathOf("arrival")))
    process.exit(repeats ? (spawnSync(words[0] ?? "", words.slice(1), { stdio: "inherit" }).status ?? 1) : 0);
  const arrival: Arrival = { words, env: process.env };
  writeFileSync(`${pathOf("arrival")}.part`, JSON.stringify(arrival));
  renameSync(`${pathOf("arrival")}.part`, pathOf("arrival"));
  setInterval(() => {
    if (!existsSync(folder)) process.exit(1);
    const code = read("exit-code");
    if (code) process.exit(Number(code));
  }, POLL_MS);
}

if (role === "runner") standInForRunner();
else runStep(Number(role));
