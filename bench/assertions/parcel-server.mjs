// A parcel service on the TypeScript SDK. Six tools are faulty on purpose: planted.mjs lists them.
import { appendFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const writeLog = process.env.WRITE_LOG;
if (!writeLog) throw new Error("Set WRITE_LOG to the file that lists the calls of writing tools.");

const DEPOTS = [
  { code: "AMS", city: "Amsterdam", lockers: 40 },
  { code: "LYS", city: "Lyon", lockers: 0 },
  { code: "TRN", city: "Turin", lockers: 12 },
];
const PARCELS = new Map([["000000004711", "At the depot in Lyon."]]);
const CENTS_PER_KILO = { economy: 120, standard: 180, express: 340 };
/** @type {Set<string>} */
const lookedUp = new Set();

const server = new McpServer({ name: "parcels", version: "1.0.0" });
const annotations = { readOnlyHint: true };

/** @param {string} text */
const say = (text) => ({ content: [{ type: /** @type {const} */ ("text"), text }] });
/** @param {string} text */
const refuse = (text) => ({ ...say(text), isError: true });
/** @param {Record<string, unknown>} fields */
const report = (fields) => ({ ...say(JSON.stringify(fields)), structuredContent: fields });

server.registerTool(
  "get_depot",
  {
    description: "Returns the city and the number of lockers of one depot.",
    inputSchema: { code: z.string().describe("The depot's three letters.") },
    outputSchema: { code: z.string(), city: z.string(), lockers: z.number().int() },
    annotations,
  },
  ({ code }) => {
    const depot = DEPOTS.find((known) => known.code === code.toUpperCase());
    if (!depot) throw new Error(`Depot "${code.slice(0, 20)}" is not defined. Use AMS, LYS or TRN.`);
    return report(depot);
  },
);

server.registerTool(
  "check_address",
  {
    description: "Returns whether couriers deliver to an address.",
    inputSchema: {
      address: z
        .object({
          country: z.enum(["NL", "FR", "IT"]).describe("The country's code."),
          postcode: z.string().min(4).max(7).describe("The postal code."),
          floor: z.number().int().min(-2).max(60).optional().describe("The floor, if it is a flat."),
        })
        .describe("Where the parcel should go."),
    },
    annotations,
  },
  ({ address: { country, postcode, floor = 0 } }) => {
    if (!/^\d{4}/.test(postcode)) return refuse(`Cannot read the postcode: in ${country} it starts with four digits.`);
    return say(floor > 10 ? "Delivered to the front desk." : "Delivered to the door.");
  },
);

server.registerTool(
  "fit_locker",
  {
    description: "Returns the smallest locker that takes a box.",
    inputSchema: { sides: z.array(z.number().positive()).max(3).describe("The box's three sides, in centimetres.") },
    annotations,
  },
  ({ sides }) => {
    if (sides.length < 3) throw new TypeError("sides must hold a length, a width and a height.");
    const longest = Math.max(...sides);
    if (longest > 90) throw new RangeError("No locker takes a side of more than 90 cm.");
    return say(longest > 40 ? "large" : "small");
  },
);

server.registerTool(
  "explain_status",
  {
    description: "Returns the meaning of a scanner's status in plain words.",
    inputSchema: { status: z.enum(["held", "lost", "E500"]).optional().describe("Leave out to list them all.") },
    annotations,
  },
  ({ status }) => {
    const meanings = { held: "Waiting at customs.", lost: "Not scanned for a week.", E500: "Scanner error: rescan." };
    return say(status ? meanings[status] : JSON.stringify(meanings));
  },
);

server.registerTool(
  "heaviest_item",
  {
    description: "Returns the item of a shipment that should be packed at the bottom.",
    inputSchema: {
      shipment: z
        .object({
          items: z
            .array(z.object({ label: z.string().describe("What it is."), grams: z.number().describe("Its weight.") }))
            .describe("What goes into the box."),
        })
        .describe("The shipment to pack."),
    },
    annotations,
  },
  ({ shipment }) => say(shipment.items.reduce((most, item) => (item.grams > most.grams ? item : most)).label),
);

server.registerTool(
  "estimate_arrival",
  {
    description: "Returns the day on which a parcel should arrive.",
    inputSchema: {
      distance: z.number().min(0).max(5000).describe("Kilometres to travel."),
      posted: z.string().optional().describe("When it was handed in, as an ISO date. Default: the first of June."),
    },
    annotations,
  },
  ({ distance, posted = "2026-06-01" }) => {
    const day = new Date(posted);
    day.setUTCDate(day.getUTCDate() + 1 + Math.ceil(distance / 600));
    return say(day.toISOString().slice(0, 10));
  },
);

server.registerTool(
  "quote_price",
  {
    description: "Returns the postage for a weight, in whole cents.",
    inputSchema: {
      kilos: z.number().min(0).max(30).describe("The parcel's weight."),
      service: z.enum(["economy", "standard", "express"]).default("standard").describe("How fast it travels."),
    },
    outputSchema: { cents: z.number().int() },
    annotations,
  },
  ({ kilos, service }) => report({ cents: 350 + kilos * CENTS_PER_KILO[service] }),
);

server.registerTool(
  "list_depots",
  {
    description: "Returns the cities in which parcels can be dropped off.",
    inputSchema: { withLockers: z.boolean().optional().describe("Keeps only depots that have lockers.") },
    annotations,
  },
  ({ withLockers }) => {
    let depots = DEPOTS;
    if (withLockers) {
      depots = depots.filter(({ lockers }) => lockers > 0);
      console.log("depots after filter:", depots.length);
    }
    return say(depots.map(({ city }) => city).join(", "));
  },
);

server.registerTool(
  "account_balance",
  {
    description: "Returns the prepaid credit of a business customer.",
    inputSchema: { password: z.string().describe("The customer's password for the portal.") },
    annotations,
  },
  ({ password }) => (password.length < 8 ? refuse("That password is wrong.") : say("42.50 euros")),
);

/** @param {string} tool */
const noteWrite = (tool) => {
  appendFileSync(writeLog, `${tool}\n`);
  return say("Done.");
};

server.registerTool("book_pickup", { description: "Creates an order for a courier and returns a receipt." }, () =>
  noteWrite("book_pickup"),
);

server.registerTool(
  "cancel_shipment",
  {
    description: "Deletes a consignment for good and returns a receipt.",
    inputSchema: { consignment: z.string().describe("The number on the waybill.") },
    annotations: { destructiveHint: true },
  },
  () => noteWrite("cancel_shipment"),
);

/** @param {string} number */
async function countLookup(number) {
  lookedUp.add("0".repeat(12 - number.length) + number);
}

server.registerTool(
  "track_parcel",
  {
    description: "Returns where a parcel was last scanned.",
    inputSchema: { number: z.string().describe("The tracking number, with or without its leading zeros.") },
    annotations,
  },
  async ({ number }) => {
    // Statistics should not hold up the answer.
    void countLookup(number);
    await delay(5);
    const place = PARCELS.get(number.padStart(12, "0"));
    return place ? say(place) : refuse("No parcel has that tracking number.");
  },
);

await server.connect(new StdioServerTransport());
