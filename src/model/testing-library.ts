// Testing Library ends an error with the whole page. What helps is the query, and what the page has that is nearest.
import { distance } from "fastest-levenshtein";
import { cut } from "./text.ts";

const PAGE = /\n(?:Ignored nodes: .*\n)(?=<)/;
const ROLES = /\n(?:Here are the (?:accessible|available) roles:|There are no (?:accessible|available) roles\.)/;
const MATCHES = /\nHere are the matching elements:/;
const ADVICE = /\. This could be because the text is broken up .*|\n\(If this is intentional, .*/g;
const MOST_SHOWN = 5;

/** What each kind of query looks at, by how its error begins. Any other looks at text. */
const ATTRIBUTE_QUERIES: [RegExp, string | undefined][] = [
  [/ by: \[([\w-]+)="(.*)"\]/, undefined],
  [/ the ()placeholder text of: (.*)/, "placeholder"],
  [/ the ()alt text: (.*)/, "alt"],
  [/ the ()title: (.*)\./, "title"],
  [/ the ()display value: (.*)\./, "value"],
];

/** The message without the page, and the page. Nothing for any other error. */
export function withoutPage(whole: string): { message: string; dom: string } | undefined {
  const at = Math.min(...[PAGE, ROLES, MATCHES].map((pattern) => pattern.exec(whole)?.index ?? Infinity));
  if (at === Infinity || !PAGE.test(whole)) return undefined;
  const query = whole.slice(0, at).replace(ADVICE, "").trim();
  const dom = whole.slice(at).trim();
  return { message: [query, gist(query, dom)].filter(Boolean).join("\n"), dom };
}

function gist(query: string, dom: string): string | undefined {
  const sections = `\n${dom}`.split(PAGE);
  const page = sections.at(-1) ?? "";
  const elements = sections.slice(1, -1).filter((each) => !each.startsWith("<body"));
  if (MATCHES.test(`\n${dom}`)) return listed("Matches", elements.map(inOneLine));
  if (!/Unable to find/.test(query)) return undefined;
  if (/^<body \/>|^<body>\s*(<div \/>\s*)*<\/body>/.test(page)) return "The page is empty.";
  const [, role, name = ""] = /role[ =]"([^"]+)"(?: and name [`"](.*)[`"])?/.exec(query) ?? [];
  if (role && sections[0]?.includes("roles:")) return nearestRoles(role, name, sections[0]);
  for (const [pattern, fixed] of ATTRIBUTE_QUERIES) {
    const [found, attribute = "", wanted = ""] = pattern.exec(query) ?? [];
    if (!found) continue;
    const values = page.split("\n").flatMap((line) => /^\s*([\w-]+)="(.*)"$/.exec(line)?.slice(1).join("=") ?? []);
    const key = fixed ?? attribute;
    const own = values.flatMap((each) => (each.startsWith(`${key}=`) ? each.slice(key.length + 1) : []));
    return listed(`Nearest ${key} values`, nearest(wanted, own)) ?? `No element has a ${key}.`;
  }
  const wanted = role ? name : (/ text(?: of)?: (.*)/.exec(query)?.[1] ?? "");
  const labels = /label|role/.test(query)
    ? [...page.matchAll(/^\s*aria-label="(.*)"$/gm)].map(([, label = ""]) => label)
    : [];
  return listed("Nearest texts", nearest(wanted, [...textsIn(page), ...labels])) ?? "The page has no text.";
}

/** The page has a line for each tag, attribute and text. Texts that follow each other are one to a query. */
function textsIn(page: string): string[] {
  const markup = page.replace(/<[^<>"]*(?:"[^"]*"[^<>"]*)*>/g, "\0").replace(/<[^\0]*$/, "");
  return markup.split("\0").flatMap((text) => joinedLines(text) || []);
}

/** Each line is indented as far as the first. Any further space belongs to the text. */
function joinedLines(text: string): string {
  const lines = text.split("\n").slice(1, -1);
  const indent = Math.min(...lines.map((line) => line.length - line.trimStart().length)) & ~1;
  const joined = lines.map((line) => line.slice(indent)).join("");
  return joined.replace(/\s+/g, " ").trim().replaceAll("&lt;", "<").replaceAll("&gt;", ">");
}

const inOneLine = (element: string): string =>
  element
    .replace(/\n\(If this[\s\S]*/, "")
    .replace(/\s*\n\s*/g, " ")
    .replaceAll(" >", ">")
    .trim();

function nearestRoles(role: string, name: string, listing: string): string | undefined {
  const elements = listing.split(/\b(?=\w+:$)/m).flatMap((section) => {
    const kind = section.slice(0, section.indexOf(":"));
    return [...section.matchAll(/^ *Name "(.*)":$/gm)].map(([, label = ""]) => ({ kind, label }));
  });
  const shown = ({ kind, label }: (typeof elements)[number]): string => (label ? `${kind} "${cut(label, 60)}"` : kind);
  // An element of another role with the very name comes first, then those of the role itself.
  const score = ({ kind, label }: (typeof elements)[number]): number =>
    name && unlikeness(name, label) === 0 ? 0 : (kind === role ? 1 : 3) + (label ? unlikeness(name, label) : 1.5);
  return listed("Nearest roles", [...new Set(elements.sort((a, b) => score(a) - score(b)).map(shown))]);
}

/** From 0 for a text that holds the wanted one, in any case, to 1. */
function unlikeness(wanted: string, text: string): number {
  const [a = "", b = ""] = [wanted.replace(/^\/(.*)\/\w*$/, "$1"), text].map((each) =>
    each.slice(0, 200).toLowerCase(),
  );
  return a && b.includes(a) ? 0 : distance(a, b) / Math.max(a.length, b.length, 1);
}

const nearest = (wanted: string, texts: string[]): string[] =>
  [...new Set(texts)]
    .map((text) => ({ text, score: unlikeness(wanted, text) }))
    .sort((a, b) => a.score - b.score)
    .map(({ text }) => `"${cut(text, 60)}"`);

function listed(heading: string, items: string[]): string | undefined {
  const shown = items.slice(0, MOST_SHOWN).map((item) => cut(item, 100));
  return items.length > 0 ? `${heading}: ${shown.join(", ")}${items.length > MOST_SHOWN ? ", …" : ""}` : undefined;
}
