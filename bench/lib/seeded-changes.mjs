// Changes of several hunks, of which one is a fault and the others do no harm.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { whileEdited } from "./native-truth.mjs";

/** @typedef {import("./seeded-edits.mjs").SeededEdit} SeededEdit */
/** @typedef {import("./subjects.mjs").Subject} Subject */

const OTHER_KINDS = [
  "changed body",
  "changed docstring",
  "added helper",
  "added constant",
  "added module",
  "added test",
];

/** @param {SeededEdit} edit */
const isPython = ({ file }) => file.endsWith(".py");
/** @param {Buffer | string} text */
const lineBreaks = (text) => text.toString().split("\n").length - 1;

/**
 * The first and last line that an edit replaces.
 * @param {string} root
 * @param {SeededEdit} edit
 */
function linesOf(root, { file, start = 0, end = Infinity }) {
  const bytes = existsSync(join(root, file)) ? readFileSync(join(root, file)) : Buffer.alloc(0);
  return { first: lineBreaks(bytes.subarray(0, start)) + 1, last: lineBreaks(bytes.subarray(0, end)) + 1 };
}

/**
 * The lines of the changed file that `edit` wrote, once all the `edits` are made.
 * @param {string} root
 * @param {SeededEdit} edit
 * @param {SeededEdit[]} edits
 */
export function placeAmong(root, edit, edits) {
  const above = edits.filter(({ file, start = 0 }) => file === edit.file && start < (edit.start ?? 0));
  const first = above.reduce((line, each) => {
    const { first, last } = linesOf(root, each);
    return line + lineBreaks(each.text ?? "") - (last - first);
  }, linesOf(root, edit).first);
  return { file: edit.file, first, last: first + lineBreaks(edit.text ?? "") };
}

/**
 * Runs `work` while the edits, which must not overlap, are applied.
 * @template T
 * @param {Subject} subject
 * @param {SeededEdit[]} edits
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export function whileChanged(subject, edits, work) {
  const wholeFiles = [...new Set(edits.map(({ file }) => file))].map((file) => {
    const path = join(subject.root, file);
    const own = edits.filter((edit) => edit.file === file).sort((a, b) => (b.start ?? 0) - (a.start ?? 0));
    const bytes = own.reduce(
      (all, { text, start = 0, end = Infinity }) =>
        Buffer.concat([all.subarray(0, start), Buffer.from(text ?? ""), all.subarray(end)]),
      existsSync(path) ? readFileSync(path) : Buffer.alloc(0),
    );
    return { file, kind: "change", text: bytes.toString() };
  });
  return wholeFiles.reduce((inner, edit) => () => whileEdited(subject, edit, inner), work)();
}

export class HarmlessEdits {
  #state = 2026;

  /** @param {Subject} subject */
  constructor(subject) {
    this.subject = subject;
    /** A statement that does nothing, at the start of each function. */
    this.bodies = subject.edits.filter(({ kind }) => kind === "changed body");
    this.others = subject.edits.filter(({ kind }) => OTHER_KINDS.includes(kind));
  }

  /**
   * Two hunks that only work together: a function's new statement, and the import or helper that it uses.
   * @param {SeededEdit} body
   */
  pairFor(body) {
    const kind = isPython(body) ? "added import" : "added helper";
    const needed = this.subject.edits.find((edit) => edit.file === body.file && edit.kind === kind);
    const text = body.text?.replace("= 0", "= colorsys").replace("void 0", "seededHelper(0)") ?? "";
    return needed ? [{ ...body, text }, needed] : [];
  }

  /** All of them at once, to prove that they do no harm. */
  all() {
    return [...new Set([...this.others, ...this.bodies.flatMap((body) => this.pairFor(body))])];
  }

  /**
   * In place of each of `bodies`, a statement that prints its index, past any reporter that hides logs. None is within the fault.
   * @param {SeededEdit} fault
   */
  probes(fault) {
    return this.bodies.flatMap((body, index) => {
      const { file, start = 0 } = body;
      if (file === fault.file && start >= (fault.start ?? 0) && start <= (fault.end ?? 0)) return [];
      const [mark, seen] = [`"probe ${index};"`, `(globalThis as any).probe${index}`];
      const text = isPython(body)
        ? body.text?.replace("_seeded = 0", `__import__("os").write(1, b${mark})`)
        : ` if (!${seen}) { ${seen} = true; (globalThis as any).process.stderr.write(${mark}); }`;
      return { ...body, text: text ?? "" };
    });
  }

  /**
   * 5 to 20 edits with the fault. Half of the others are in `reached` functions, as far as there are enough.
   * @param {SeededEdit} fault
   * @param {SeededEdit[]} reached
   */
  around(fault, reached) {
    const size = 5 + this.#below(16);
    const edits = [fault];
    /** @type {(pool: SeededEdit[], upTo: number, expand?: (edit: SeededEdit) => SeededEdit[]) => void} */
    const fill = ([...pool], upTo, expand = (edit) => [edit]) => {
      while (edits.length < upTo && pool.length > 0) {
        const next = pool.splice(this.#below(pool.length), 1).flatMap(expand);
        if (next.every((edit, at) => this.#isApart(edit, [...edits, ...next.slice(0, at)]))) edits.push(...next);
      }
    };
    fill(reached, 2, (body) => this.pairFor(body));
    fill(reached, Math.min(size, 2 + Math.ceil((size - 1) / 2)));
    const reachedCount = edits.filter(({ kind }) => kind === "changed body").length;
    for (let turn = 0; edits.length < size && turn < 100; turn++) {
      const kind = OTHER_KINDS[this.#below(OTHER_KINDS.length)];
      fill(
        this.others.filter((edit) => edit.kind === kind),
        edits.length + 1,
      );
    }
    return { edits, reachedCount };
  }

  /**
   * Edits to neighbouring lines would be one hunk.
   * @param {SeededEdit} edit
   * @param {SeededEdit[]} others
   */
  #isApart(edit, others) {
    const { root } = this.subject;
    const { first, last } = linesOf(root, edit);
    const near = others.filter(({ file }) => file === edit.file).map((each) => linesOf(root, each));
    return near.every((each) => each.last + 2 < first || last + 2 < each.first);
  }

  /** @param {number} limit */
  #below(limit) {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return this.#state % limit;
  }
}
