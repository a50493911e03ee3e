import { Refusal } from "../model/refusal.ts";
import { plain } from "../model/text.ts";
import { compact, type Rendered } from "./budget.ts";

/** The budget, less room for the heading and the other fields. */
const PAGE_CHARACTERS = 7_600;
/** JSON can double the length of plain text. */
const PIECE = /[^\n]{0,3000}\n|[^\n]{1,3000}/gu;

export interface PageView {
  status: "ok";
  run: string;
  page?: number;
  pages?: number;
  text: string;
  next?: string;
}

export function splitIntoPages(text: string): string[] {
  const pages = [""];
  let used = 0;
  for (const [piece] of plain(text).matchAll(PIECE)) {
    const size = JSON.stringify(piece).length - 2;
    if (used + size > PAGE_CHARACTERS) {
      pages.push("");
      used = 0;
    }
    pages[pages.length - 1] += piece;
    used += size;
  }
  return pages;
}

export function renderPage(run: string, whole: string, page = 1): Rendered<PageView> {
  const pages = splitIntoPages(whole);
  const text = pages[page - 1]?.trimEnd();
  if (text === undefined) throw new Refusal(`page: ${page} is past the end. The last page is ${pages.length}.`);
  const next =
    page < pages.length ? `Page ${page} of ${pages.length}. More: the same call with page ${page + 1}.` : undefined;
  const position = pages.length > 1 && { page, pages: pages.length };
  const data = compact({ status: "ok" as const, run, ...position, text, next });
  return { data, text: next ? `${text}\n${next}` : text };
}
