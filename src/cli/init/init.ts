import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../assertions/json-values.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { firstLine } from "../../model/text.ts";
import { attempt } from "../../system/files.ts";
import { writeText } from "../../system/writing.ts";
import { CLIENTS } from "./clients.ts";
import { formatOf } from "./config-formats.ts";
import { launchFor } from "./launch.ts";

type Table = Record<string, unknown>;

/** The parsers make objects with odd prototypes. */
const comparable = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

/** Adds the server to a client's config, or with `print` shows the entry and writes nothing. */
export function init(name: string, root: string, print: boolean): void {
  const client = Object.hasOwn(CLIENTS, name) && CLIENTS[name];
  const unknown = name ? `There is no client "${name}"` : "init needs a client";
  if (!client) throw new Refusal(`${unknown}. Use: ${Object.keys(CLIENTS).join(", ")}.`);
  const file = client.file(root);
  const format = formatOf(file);
  const advice = `Fix it, or add the entry from "assay init ${name} --print" by hand.`;
  const refusal = (why: string): Refusal => new Refusal(`${file} was left as it is: ${why}. ${advice}`);
  const orRefuse = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw refusal(firstLine(messageOf(error)));
    }
  };

  const open = () => {
    const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    if (!isUtf8(bytes) || bytes.includes(0)) throw new Error("it is not UTF-8");
    const [, mark = "", text = ""] = /^(\uFEFF?)(.*)$/s.exec(bytes.toString()) ?? [];
    return { mark, text, config: comparable(format.read(text)) };
  };
  const { mark, text, config } = print ? (attempt(open) ?? { mark: "", text: "", config: {} }) : orRefuse(open);
  const keys = [...(client.servers?.(config) ?? ["mcpServers"]), "assay"];
  const expected = comparable(config);
  const entry = print ? (attempt(() => tableAt(expected, keys)) ?? {}) : orRefuse(() => tableAt(expected, keys));
  const earlier = [entry.command, entry.args].flat().filter((word) => typeof word === "string");
  const [command, ...args] = launchFor(client, root, earlier);
  const fields = client.entry(command, args);
  if (print) {
    console.error(`For ${file}:`);
    process.stdout.write(format.set("", keys, fields));
    return;
  }

  if (entry.url || entry.httpUrl) throw refusal('its "assay" is a remote server');
  if (entry.enabled === false || entry.disabled === true) console.log("Assay's entry is turned off, and stays so.");
  Object.assign(entry, fields);
  if (isDeepStrictEqual(expected, config)) {
    console.log(`${file} already has Assay.`);
    return;
  }
  const edited = attempt(() => format.set(text, keys, fields)) ?? "";
  const reread = attempt(() => comparable(format.read(edited)));
  if (!isDeepStrictEqual(reread, expected)) throw refusal("its servers are written in a form that init cannot edit");
  writeText(file, mark + edited);
  console.log(`${earlier.length > 0 ? "Updated Assay in" : "Added Assay to"} ${file}\n${client.next}`);
  if (earlier.length > 0) console.log(`Its command was: ${earlier.join(" ")}`);
  if (args[0]?.includes("_npx")) console.log("This copy lives in npx's cache. If that is cleared, run init again.");
}

/** The table that `keys` lead to. Missing tables are created. */
function tableAt(config: unknown, keys: string[]): Table {
  if (!isRecord(config)) throw new Error("it is not an object");
  return keys.reduce((table, key) => {
    table[key] ??= {};
    if (!isRecord(table[key])) throw new Error(`"${key}" is not an object`);
    return table[key];
  }, config);
}
