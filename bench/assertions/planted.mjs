// What is wrong with the two servers, and what is not.

/**
 * @typedef {object} Fault
 * @property {string} tool
 * @property {"exception" | "stack" | "output" | "print" | "hang" | "death" | "definition"} kind
 * @property {string} what
 * @property {RegExp} [sign] What a report of this very fault holds. A hang or a death has no text of its own.
 * @property {Record<string, unknown>} [trigger] Valid arguments that bring it out.
 */

/**
 * @typedef {object} PlantedServer
 * @property {string} name
 * @property {string} command Run in this folder.
 * @property {string[]} sound Read-only tools with nothing wrong.
 * @property {Fault[]} faults
 */

/** @type {PlantedServer[]} */
export const PLANTED = [
  {
    name: "FastMCP",
    command: "python library_server.py",
    sound: ["get_book", "locate_shelf", "late_fee", "opening_hours"],
    faults: [
      {
        tool: "browse_catalogue",
        kind: "exception",
        what: "Divides by a page size of 0",
        sign: /by zero/,
        trigger: { per_page: 0 },
      },
      {
        tool: "search_books",
        kind: "exception",
        what: "Compares with `None` when an optional range has only a start",
        sign: /NoneType/,
        trigger: { words: "salt", published: { first: 1990 } },
      },
      {
        tool: "loan_period",
        kind: "exception",
        what: "`KeyError` for one of four enum values",
        sign: /senior/,
        trigger: { membership: "senior" },
      },
      {
        tool: "new_arrivals",
        kind: "stack",
        what: "Returns a traceback for a malformed optional date",
        sign: /traceback|stack/i,
        trigger: { since: "yesterday" },
      },
      { tool: "count_by_genre", kind: "definition", what: "Has no description", sign: /^E101\b/ },
      {
        tool: "next_reminder",
        kind: "hang",
        what: "Loops for ever on an interval of 0",
        trigger: { due_day: 1, every: 0 },
      },
    ],
  },
  {
    name: "TypeScript",
    command: "node parcel-server.mjs",
    sound: ["get_depot", "check_address", "fit_locker", "explain_status"],
    faults: [
      {
        tool: "heaviest_item",
        kind: "exception",
        what: "Reduces a nested array that is empty",
        sign: /Reduce of empty array/,
        trigger: { shipment: { items: [] } },
      },
      {
        tool: "estimate_arrival",
        kind: "exception",
        what: "`RangeError` for a malformed optional date",
        sign: /Invalid time value/,
        trigger: { distance: 10, posted: "soon" },
      },
      {
        tool: "quote_price",
        kind: "output",
        what: "Returns a fraction where its output schema has an integer",
        sign: /output (schema|validation)|structured ?content/i,
        trigger: { kilos: 0.333 },
      },
      {
        tool: "list_depots",
        kind: "print",
        what: "Prints to stdout when an optional flag is set",
        sign: /depots after filter|stdout/,
        trigger: { withLockers: true },
      },
      { tool: "account_balance", kind: "definition", what: "Takes a password as an argument", sign: /^E112\b/ },
      {
        tool: "track_parcel",
        kind: "death",
        what: "Dies of an unhandled rejection on more than 12 characters",
        trigger: { number: "0000000004711" },
      },
    ],
  },
];
