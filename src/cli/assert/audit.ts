import { audit as auditServer } from "../../assertions/probe/audit.ts";
import { PROBE_TIMEOUT_MS } from "../../assertions/probe/probe.ts";
import { Secrets } from "../../assertions/secrets.ts";
import { writeStubs } from "../../assertions/stubs.ts";
import { isFaulty } from "../../model/probe-results.ts";
import { Refusal } from "../../model/refusal.ts";
import { asLines, plural } from "../../model/text.ts";
import { auditText } from "../../render/probe-reports.ts";
import type { Flags } from "./flags.ts";
import { leftOutLine, print, printJson } from "./output.ts";

export async function audit(flags: Flags, signal: AbortSignal): Promise<void> {
  const json = flags.isOn("json");
  const options = { ...flags.suiteOptions(signal, PROBE_TIMEOUT_MS), consent: flags.consent() };
  const server = { ...flags.server(), docker: options.docker };
  const { report, tools } = await auditServer(server, options);
  report.server ||= flags.needed("server");
  report.generated_at = flags.text("output") ?? "";
  const stubs = report.generated_at
    ? writeStubs(tools, new Secrets(options.env).inServer(server), report.generated_at, { ...options, consent: [] })
    : [];
  const written = stubs.filter((stub) => stub.written).length;

  if (json) printJson(report);
  else
    print(
      asLines([
        auditText(report),
        report.left_out.length > 0 && leftOutLine(report.left_out),
        stubs.length > 0 &&
          `Wrote ${plural(written, "assertion")} to ${report.generated_at}, and kept ${stubs.length - written}.`,
      ]),
    );
  const faults = report.results.filter(isFaulty).length + report.problems.length;
  if (faults > 0) throw new Refusal(`${plural(faults, "fault")} found`);
  if (report.score === null) throw new Refusal("no tool gave a result, so nothing is known to work");
}
