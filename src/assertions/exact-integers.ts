/** An id such as 1234567890123456789 does not fit a JavaScript number, so it travels as marked text. */

const MARK = "\u{F0000}";

export const markedInteger = (digits: string): string => `${MARK}${digits}`;
export const withoutMark = (text: string): string => (text.startsWith(MARK) ? text.slice(MARK.length) : text);

/** JSON with each marked text written as the integer that it stands for. */
export const withIntegers = (json: string): string => json.replace(new RegExp(`"${MARK}(-?\\d+)"`, "gu"), "$1");

/** JSON with each integer that a number would round written as marked text. */
export const withMarks = (json: string): string =>
  json.replace(/"(?:[^"\\]+|\\.)*"?|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
