import type { Writable } from "node:stream";

/**
 * Sends the handshake (id `hello`) and one call (id `call`) with no client. The official one hides stray output, and
 * follows a disconnect with signals.
 */
export function callByHand(server: { stdin: Writable }, name: string, args: object = {}, _meta?: object): void {
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "by-hand", version: "1" } };
  const messages = [
    { id: "hello", method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: "call", method: "tools/call", params: { name, arguments: args, _meta } },
  ];
  for (const message of messages) server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}
