// Serves an SDK server over streamable HTTP, for the test servers beside it.
import { Readable } from "node:stream";
import { createMcpHandler } from "@modelcontextprotocol/server";

export function httpHandler(makeServer) {
  const handler = createMcpHandler(makeServer);
  return async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? Readable.toWeb(request) : undefined;
    const answer = await handler.fetch(new Request("http://127.0.0.1/", { method, headers, body, duplex: "half" }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    if (answer.body) Readable.fromWeb(answer.body).pipe(response);
    else response.end();
  };
}
