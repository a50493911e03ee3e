// Source with a known number of findings.

export const ruffConfig = '[lint]\nselect = ["E", "F"]\n';

export const threeLintFindings = `import os


def total(prices):
    tax = 0.2
    return sum(prices) + shiping
`;

export const threeTypeFindings = `def label(price: int) -> str:
    return price


label("3")
label(3).uper()
`;

/** @param {number} n */
const fiveLintFindings = (n) => `def case_${n}(value):
    import os

    unused = ${n}
    if value == None:
        return f"none"
    return missing_${n}
`;

/**
 * Files in `folder` with 100 lint findings each, of five rules.
 * @param {string} folder
 * @param {number} findings
 */
export function manyLintFindings(folder, findings) {
  const source = Array.from({ length: 20 }, (_, n) => fiveLintFindings(n)).join("\n\n");
  return Object.fromEntries(Array.from({ length: findings / 100 }, (_, n) => [`${folder}/module_${n}.py`, source]));
}
