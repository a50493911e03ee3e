// The SDK takes a tenth of a second to load, so a run imports this while its first server is starting.
export {
  Client,
  ProtocolError,
  parseJSONRPCMessage,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
