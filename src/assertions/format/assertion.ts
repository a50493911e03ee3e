import { parsePath } from "../json-values.ts";
import { NEEDS_UNIT, parseDuration } from "./duration.ts";
import {
  boolean,
  checked,
  data,
  givenText,
  integer,
  listOf,
  mapOf,
  object,
  oneOf,
  text,
  type ValueOf,
} from "./shapes.ts";

/** The whole format of an assertion file. The JSON Schema for editors comes from this too. */

const texts = listOf(givenText);
const values = mapOf(data);
const IN_EXPECT = "under a block's expect";

const badPath = (paths: string[]): string | undefined => {
  const bad = paths.find((path) => !parsePath(path));
  return bad === undefined ? undefined : `has the path "${bad}". A path is keys and indexes, such as $.items[0].name`;
};
const pathValues = checked(values, (map) => badPath(Object.keys(map)));

const duration = checked(text, (given) => parseDuration(given) === undefined && NEEDS_UNIT);

const ON_TEXT = {
  not_error: boolean,
  is_error: boolean,
  protocol_error: boolean,
  error_code: integer,
  not_empty: boolean,
  equals: text,
  contains: texts,
  contains_any: texts,
  not_contains: texts,
  matches_regex: texts,
  json_path: pathValues,
  min_results: integer,
  max_results: integer,
  net_delta: integer,
  file_contains: mapOf(text),
  file_not_contains: mapOf(text),
  file_not_exists: texts,
  in_order: texts,
  file_unchanged: texts,
};
const ON_TOOL = {
  ...ON_TEXT,
  min_progress: integer,
  structured: pathValues,
  matches_output_schema: boolean,
  answers_within: duration,
  no_fault: checked(boolean, (value) => !value && "can only be true"),
};
const ON_LOGS = { min_messages: integer, contains_level: texts, contains_data: texts };
const ON_NOTIFICATIONS = {
  min_count: integer,
  max_count: integer,
  methods: texts,
  not_methods: texts,
  contains_data: texts,
  not_contains_data: texts,
};

const expectations = <All extends typeof ON_TEXT>(location: string, fields: All) =>
  checked(
    object(location, fields),
    ({ protocol_error, error_code }) =>
      protocol_error === false && error_code !== undefined && "cannot have both error_code and protocol_error: false",
  );

const onText = expectations(IN_EXPECT, ON_TEXT);
const onTool = expectations("under the expect of a tool call", ON_TOOL);
const onLogs = expectations("under the expect of assert_logging", { ...ON_TOOL, ...ON_LOGS });
const onNotifications = expectations("under the expect of assert_notifications", { ...ON_TOOL, ...ON_NOTIFICATIONS });

const CALL = { tool: text, args: values };
const IN_BLOCK = "under a block such as assert";
const listing = object("under list", { cursor: text });

const BLOCKS = {
  assert: object(IN_BLOCK, { ...CALL, capture_progress: boolean, expect: onTool }, "tool"),
  assert_sampling: object(
    "under assert_sampling",
    { ...CALL, mock_text: text, mock_model: text, expect: onTool },
    "tool",
  ),
  assert_resources: checked(
    object("under assert_resources", {
      list: listing,
      read: text,
      subscribe: text,
      unsubscribe: text,
      expect_notification: boolean,
      expect: onText,
    }),
    ({ list, read, subscribe, expect, expect_notification }) =>
      (!list && !read && !subscribe && "needs list: {}, read or subscribe") ||
      (!list &&
        !read &&
        Object.keys(expect ?? {}).some((key) => !/^(file_|not_error)/.test(key)) &&
        "has no text to check without list or read") ||
      (expect_notification !== undefined && !subscribe && "needs subscribe for expect_notification"),
  ),
  assert_prompts: checked(
    object("under assert_prompts", {
      list: listing,
      get: object("under get", { name: text, arguments: mapOf(text) }, "name"),
      expect: onText,
    }),
    ({ list, get }) => !list && !get && "needs list: {} or get",
  ),
  assert_completion: object(
    "under assert_completion",
    {
      ref: object("under ref", { type: oneOf("ref/prompt", "ref/resource"), name: text }, "type", "name"),
      argument: object("under argument", { name: text, value: text }, "name"),
      expect: onText,
    },
    "ref",
    "argument",
  ),
  assert_logging: checked(
    object("under assert_logging", {
      set_level: oneOf("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"),
      ...CALL,
      expect: onLogs,
    }),
    ({ tool, expect = {} }) =>
      !tool &&
      Object.keys(expect).some((key) => key in ON_TOOL && !key.startsWith("file_")) &&
      "needs a tool for expectations on its result",
  ),
  assert_notifications: object(IN_BLOCK, { ...CALL, expect: onNotifications }, "tool"),
  trajectory: listOf(
    checked(
      object(
        "under a trajectory entry",
        { type: oneOf("order", "presence", "absence", "args_contain"), tools: texts, ...CALL },
        "type",
      ),
      ({ type, tools, tool, args }) =>
        type === "args_contain"
          ? (!tool || !args || tools) && "of type args_contain needs tool and args, and takes no tools"
          : (!tools?.length || tool || args) && `of type ${type} needs tools, a list, and takes no tool or args`,
    ),
  ),
};

const server = object("under server", {
  transport: oneOf("stdio", "http", "sse", ""),
  command: text,
  args: texts,
  env: mapOf(text),
  url: text,
  headers: mapOf(text),
  docker: text,
  protocol: oneOf("2025-11-25", "2026-07-28"),
  client_capabilities: object("under client_capabilities", {
    roots: texts,
    sampling: object("under sampling", { text, model: text, stop_reason: text }),
    elicitation: values,
  }),
});

const setupStep = object(
  "under a setup step",
  { ...CALL, capture: checked(mapOf(text), (map) => badPath(Object.values(map))) },
  "tool",
);

const file = object("at the top level", {
  name: text,
  skip: boolean,
  skip_unless_env: text,
  timeout: duration,
  server,
  setup: listOf(setupStep),
  snapshot: object("under snapshot", {
    mask: checked(texts, (paths) => badPath(paths.map((path) => path.replaceAll("[*]", "[0]")))),
    mask_regex: texts,
  }),
  trace: listOf(object("under a trace entry", CALL, "tool")),
  audit_log: text,
  ...BLOCKS,
});

export type Assertion = ValueOf<typeof file>;
export type Server = ValueOf<typeof server>;
export type SetupStep = ValueOf<typeof setupStep>;
export type Expectations = ValueOf<typeof onLogs> & ValueOf<typeof onNotifications>;

export const assertionShape = checked(file, (assertion) => {
  const names = Object.keys(BLOCKS) as (keyof typeof BLOCKS)[];
  const blocks = names.filter((name) => (name === "trajectory" ? assertion.trajectory?.length : assertion[name]));
  if (blocks.length === 0) return !assertion.skip && `nothing is asserted. Add one of: ${names.join(", ")}`;
  if (blocks.length > 1)
    return `only one block can run, and this file has ${blocks.join(" and ")}. Move one to a file of its own`;
  if (blocks[0] === "trajectory")
    return Boolean(assertion.setup?.length) && "a trajectory starts no server, so its setup would never run";
  return Boolean(assertion.trace?.length || assertion.audit_log) && "trace and audit_log are read only by a trajectory";
});
