// npm run bench -- [section...] [--pairs N] [--edits N] [--write] [--replies] [--keep]
import { parseArgs } from "node:util";
import { writeChart, writeSection } from "./lib/docs.mjs";
import { describeMachine } from "./lib/machine.mjs";
import { scratchFolder } from "./lib/scratch.mjs";
import { assertions } from "./sections/assertions.mjs";
import { blame } from "./sections/blame.mjs";
import { changes } from "./sections/changes.mjs";
import { changesDifferential } from "./sections/changes-differential.mjs";
import { changesEveryday } from "./sections/changes-everyday.mjs";
import { changesJavascript } from "./sections/changes-javascript.mjs";
import { checks } from "./sections/checks.mjs";
import { coverage } from "./sections/coverage.mjs";
import { faults } from "./sections/faults.mjs";
import { hooks } from "./sections/hooks.mjs";
import { inspect } from "./sections/inspect.mjs";
import { javascript } from "./sections/javascript.mjs";
import { javascriptScale } from "./sections/javascript-scale.mjs";
import { mutate } from "./sections/mutate.mjs";
import { pytest } from "./sections/pytest.mjs";
import { pytestScale } from "./sections/pytest-scale.mjs";
import { recording } from "./sections/recording.mjs";
import { silenced } from "./sections/silenced.mjs";
import { start } from "./sections/start.mjs";
import { verify, verifyReply } from "./sections/verify.mjs";
import { verifyDifferential } from "./sections/verify-differential.mjs";

/** @type {Record<string, import("./lib/section.mjs").Section>} */
const sections = {
  pytest,
  "pytest-scale": pytestScale,
  javascript,
  "javascript-scale": javascriptScale,
  coverage,
  checks,
  assertions,
  faults,
  changes,
  "changes-everyday": changesEveryday,
  recording,
  "changes-differential": changesDifferential,
  "verify-reply": verifyReply,
  verify,
  "verify-differential": verifyDifferential,
  silenced,
  blame,
  inspect,
  mutate,
  hooks,
  start,
  "changes-javascript": changesJavascript,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    pairs: { type: "string", default: "3" },
    edits: { type: "string" },
    write: { type: "boolean", default: false },
    replies: { type: "boolean", default: false },
    keep: { type: "boolean", default: false },
  },
});

/** @param {string} message @returns {never} */
function refuse(message) {
  console.error(message);
  process.exit(2);
}

const pairs = Number(values.pairs);
if (!Number.isInteger(pairs) || pairs < 1) refuse(`--pairs takes a whole number from 1 up, not "${values.pairs}".`);
const edits = values.edits === undefined ? undefined : Number(values.edits);
if (edits !== undefined && (!Number.isInteger(edits) || edits < 1))
  refuse(`--edits takes a whole number from 1 up, not "${values.edits}".`);
const chosen = (positionals.length > 0 ? positionals : Object.keys(sections)).map((name) => ({
  name,
  measure: sections[name] ?? refuse(`No section "${name}". Choose from: ${Object.keys(sections).join(", ")}.`),
}));
const scratch = scratchFolder(values.keep);

for (const { name, measure } of chosen) {
  /** @type {string[]} */
  const wrong = [];
  const tables = await measure({
    pairs,
    edits,
    scratch,
    check: (holds, problem) => void (holds || wrong.push(problem)),
    draw: (file, svg) => void (values.write && writeChart(file, svg)),
    note(label, reply) {
      console.error(`${name}: ${label}`);
      if (values.replies) console.error(`${reply.text}\n${reply.json}\n`);
    },
  });
  const body = [
    ...tables,
    ...wrong.map((problem) => `**Failed check:** ${problem}`),
    `\`npm run bench -- ${name} --pairs ${pairs}${edits ? ` --edits ${edits}` : ""}\` on ${describeMachine()}.`,
  ].join("\n\n");
  console.log(`## ${name}\n\n${body}\n`);
  if (values.write) writeSection(name, body);
  if (wrong.length > 0) process.exitCode = 1;
}
