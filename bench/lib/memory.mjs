import { readFileSync } from "node:fs";

/**
 * The most resident memory that a live process has held, in MB of 10^6 bytes, without its children.
 * Undefined off Linux: sampling would miss short peaks, and getrusage also counts the parent that forked it.
 * @param {number} pid
 */
export const peakMegabytes = (pid) => megabytes(pid, "VmHWM");

/** @param {number} pid */
export const residentMegabytes = (pid) => megabytes(pid, "VmRSS");

/**
 * @param {number} pid
 * @param {string} field
 */
function megabytes(pid, field) {
  if (process.platform !== "linux") return undefined;
  const kibibytes = new RegExp(`^${field}:\\s+(\\d+) kB`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  return (Number(kibibytes) * 1024) / 1e6;
}
