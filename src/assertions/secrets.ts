import { SecretMask } from "../model/secrets.ts";
import type { Env } from "../system/environment.ts";
import { redactor } from "./client/server-settings.ts";
import { withoutMark } from "./exact-integers.ts";
import type { Server } from "./format/assertion.ts";
import { isRecord } from "./json-values.ts";

export const MASK = "***";
/** A shorter value of a variable such as `USE_SECRETS` is a setting. */
const SHORTEST_VARIABLE = 8;
/** As in an environment, a URL's query and a header, where no quotes mark the value. */
const ASSIGNED = /(?<![\w-])([\w-]{1,64})=([^\s&"',;]+)|(authorization): *(\w+ [\w.~+/=-]{8,})$/gim;

/** Masks secrets that no assertion file declares. One that a name has given away is masked wherever it turns up later. */
export class Secrets {
  private readonly mask = new SecretMask();
  private readonly known = new Set<string>();
  private redact = (text: string): string => text;

  /** The server inherits `env`, and may repeat it. */
  constructor(env: Env) {
    for (const [name, value = ""] of Object.entries(env))
      if (name !== "PWD" && value.length >= SHORTEST_VARIABLE) this.inText(value, name);
  }

  /** Grows when a new secret is found. */
  get count(): number {
    return this.known.size;
  }

  inText(text: string, name = ""): string {
    for (const [, variable, assigned, header, value] of text.matchAll(ASSIGNED)) {
      const [key = "", secret = ""] = [variable ?? header, assigned ?? value];
      if (key !== "PWD" && secret.length >= SHORTEST_VARIABLE && this.mask.value(key, `'${secret}'`) === `'${MASK}'`)
        this.remember(secret);
    }
    // The mask takes a variable as a debugger prints it.
    const masked = this.mask.value(name, `'${text}'`);
    if (masked === `'${MASK}'` && text !== MASK) this.remember(withoutMark(text));
    return this.redact(this.mask.text(masked).replace(/^'|'$/g, ""));
  }

  /** In any JSON value, by the keys that lead to each part of it. */
  inValue<Value>(value: Value, name = ""): Value {
    if (typeof value === "string") return this.inText(value, name) as Value;
    if (typeof value === "number") return (this.inText(String(value), name) === MASK ? MASK : value) as Value;
    if (Array.isArray(value)) return value.map((each) => this.inValue(each, name)) as Value;
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).map(([key, each]) => [
      this.inText(key),
      // In a list of headers or variables, a value's name stands beside it.
      this.inValue(each, `${name}.${key === "value" ? (value.name ?? value.key ?? key) : key}`),
    ]);
    return Object.fromEntries(entries) as Value;
  }

  /** As in `--api-key VALUE`, `--api-key=VALUE` and `API_KEY=VALUE`. */
  inWords(words: readonly string[]): string[] {
    return words.map((word, at) => {
      const [, name, value = ""] = /^([\w-]+)=(.*)$/s.exec(word) ?? [];
      if (name) return `${name}=${this.inText(value, name)}`;
      const before = words[at - 1] ?? "";
      return this.inText(word, /^-[\w-]+$/.test(before) && !word.startsWith("--") ? before : "");
    });
  }

  /** For a file that may be committed. `--server` can stand in for what is masked. */
  inServer(server: Server): Server {
    return { ...server, args: server.args && this.inWords(server.args), url: server.url && this.inText(server.url) };
  }

  private remember(secret: string): void {
    if (this.known.has(secret)) return;
    const values = Object.fromEntries([...this.known.add(secret)].map((each, at) => [`S${at}`, each]));
    // As headers, so that a token is masked without its `Bearer` too.
    const headers = Object.fromEntries(Object.keys(values).map((name) => [name, `$${name}`]));
    this.redact = redactor({ headers }, values);
  }
}
