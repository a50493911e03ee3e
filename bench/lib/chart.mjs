import { whole } from "./table.mjs";

const [WIDTH, LEFT, RIGHT, TOP, BAR, GAP] = [720, 170, 70, 64, 13, 12];
const COLOURS = ["#b9bec7", "#6b7482", "#0a7d55"];

/**
 * Groups of horizontal bars on a logarithmic scale, as SVG.
 * @param {string} title
 * @param {string[]} series
 * @param {{ label: string, values: (number | undefined)[] }[]} groups
 */
export function barChart(title, series, groups) {
  const most = Math.max(...groups.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const step = series.length * BAR + GAP;
  const height = TOP + groups.length * step;
  /** @type {(x: number, y: number, words: string, more?: string) => string} */
  const text = (x, y, words, more = "") => `<text x="${x}" y="${y}"${more}>${words}</text>`;
  /** @type {(x: number, y: number, length: number, index: number) => string} */
  const bar = (x, y, length, index) =>
    `<rect x="${x}" y="${y}" width="${length}" height="${BAR - 2}" fill="${COLOURS[index]}"/>`;

  const legend = series.flatMap((name, index) => [
    bar(LEFT + index * 170, 36, 11, index),
    text(LEFT + index * 170 + 16, 46, name),
  ]);
  const bars = groups.flatMap(({ label, values }, row) => [
    text(LEFT - 8, TOP + row * step + (series.length * BAR) / 2 + 3, label, ' text-anchor="end"'),
    ...values.flatMap((value, index) => {
      if (!value) return [];
      const [y, length] = [
        TOP + row * step + index * BAR,
        Math.round(((WIDTH - LEFT - RIGHT) * Math.log(value)) / Math.log(most)),
      ];
      return [bar(LEFT, y, length, index), text(LEFT + length + 5, y + BAR - 3, whole(value))];
    }),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(LEFT, 22, title, ' font-size="14" font-weight="bold"'),
    ...legend,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
