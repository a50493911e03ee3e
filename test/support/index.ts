export { executable, runCli, startCli } from "./cli.ts";
export { type Files, Project, source } from "./project.ts";
export { connect, expectMentions, expectOmits, launch, type Reply, type Server } from "./server.ts";
