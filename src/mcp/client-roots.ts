import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { attempt } from "../system/files.ts";

const PATIENCE_MS = 3000;

/** The SDK's own schema refuses a whole list for one root that is not a `file:` URI. */
const ANSWER = z.object({ roots: z.array(z.object({ uri: z.string() })) });

/** The folders that a client has open. Each call asks anew, since only some clients announce a change. */
export class ClientRoots {
  /** From the latest answer. */
  paths: string[] = [];
  private hasAnswered = false;
  private firstAskedAt?: number;
  private isOverdue = false;

  constructor(private readonly server: Server) {}

  areOffered(context: ServerContext): boolean {
    return Boolean((capabilitiesIn(context) ?? this.server.getClientCapabilities())?.roots);
  }

  /** Brings `paths` up to date, or gives the question that has to be the call's result. */
  async refresh(context: ServerContext): Promise<InputRequiredResult | undefined> {
    if (capabilitiesIn(context)) return this.askInResult(context);
    const answered = this.server.request({ method: "roots/list" }, ANSWER).then(
      (answer) => this.take(answer),
      () => {},
    );
    // A silent client costs one wait. An answer that comes late serves the calls after it.
    if (!this.isOverdue) this.isOverdue = await Promise.race([answered.then(() => false), afterPatience()]);
    return undefined;
  }

  /** From 2026-07-28 a server sends no requests. It answers with a question, and the client repeats the call. */
  private askInResult({ mcpReq }: ServerContext): InputRequiredResult | undefined {
    if (mcpReq.inputResponses || mcpReq.requestState() !== undefined) {
      this.take(ANSWER.safeParse(mcpReq.inputResponses?.roots).data);
      return undefined;
    }
    this.firstAskedAt ??= performance.now();
    // A client that never comes back would otherwise lose every call.
    if (!this.hasAnswered && performance.now() - this.firstAskedAt > PATIENCE_MS) return undefined;
    return inputRequired({ inputRequests: { roots: inputRequired.listRoots() }, requestState: "roots" });
  }

  private take(answer?: z.output<typeof ANSWER>): void {
    if (!answer) return;
    this.paths = answer.roots.flatMap(({ uri }) => attempt(() => fileURLToPath(uri)) ?? []);
    this.hasAnswered = true;
    this.isOverdue = false;
  }
}

const afterPatience = (): Promise<boolean> => sleep(PATIENCE_MS, true, { ref: false });

/** Only from 2026-07-28 does each request carry them. */
const capabilitiesIn = ({ mcpReq }: ServerContext): ClientCapabilities | undefined =>
  Reflect.get(mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY);
