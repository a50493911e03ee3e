import { plain } from "../model/text.ts";

const reference = (character: string): string => `&#${character.charCodeAt(0)};`;

/** Any text as XML text. Characters that XML 1.0 forbids are dropped. */
export const xmlText = (text: string): string =>
  plain(text)
    .replace(/[\uFFFE\uFFFF]/g, "")
    .replace(/[<>&"]/g, reference);

export function element(name: string, attributes: Record<string, string | number>, xml = ""): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${xmlText(String(value)).replace(/[\n\t]/g, reference)}"`,
  );
  return `<${name}${pairs.join("")}${xml ? `>${xml}</${name}>` : "/>"}`;
}

export const xmlDocument = (root: string): string => `<?xml version="1.0" encoding="UTF-8"?>\n${root}\n`;
