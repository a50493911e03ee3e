import type { Env } from "../../system/environment.ts";
import type { Server } from "../format/assertion.ts";
import { goJson } from "../json-values.ts";

const VARIABLE = /\$(?:\{([^}]*)\}|([A-Za-z_]\w*|[\d*#$@!?-]))/g;
/** Shorter values, such as `1`, are no secrets, and masking them would garble every report. */
const SHORTEST_SECRET = 4;

/** `$X` and `${X}` come from the environment. Anything unset is empty, `${X:-default}` included. */
export function expanded(values: Record<string, string> | undefined, from: Env): Record<string, string> {
  const expand = (value: string): string => value.replace(VARIABLE, (_, braced, bare) => from[braced ?? bare] ?? "");
  return Object.fromEntries(Object.entries(values ?? {}).map(([name, value]) => [name, expand(value)]));
}

/** A server's settings under `--server`, which is a URL or a command line split at white space. */
export function withOverride(server: Server, override: string | undefined): Server {
  const [command, ...args] = override?.trim().split(/\s+/) ?? [];
  if (!command) return server;
  if (/^https?:\/\//.test(command))
    return { ...server, transport: server.transport === "sse" ? "sse" : "http", url: command };
  return { ...server, transport: "stdio", command, args };
}

/** Python holds back what `print` writes to a pipe, and it would then turn up at some later call, or never. */
export const unbuffered = (server: Server): Server => ({ ...server, env: { PYTHONUNBUFFERED: "1", ...server.env } });

/** Takes the values of `env` and `headers` out of a text. */
export function redactor({ env = {}, headers = {} }: Server = {}, from: Env): (text: string) => string {
  const given = [...Object.values(env), ...Object.values(headers)];
  const secrets = [
    ...Object.values(expanded(env, from)),
    // A server may repeat the token without its `Bearer`.
    ...Object.values(expanded(headers, from)).flatMap((value) => [value, value.replace(/^\w+ /, "")]),
    ...given.flatMap((value) =>
      [...value.matchAll(VARIABLE)].map(([, braced, bare]) => from[braced ?? bare ?? ""] ?? ""),
    ),
  ]
    .map((secret) => secret.trim())
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), goJson(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
}
