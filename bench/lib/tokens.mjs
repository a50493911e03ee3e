import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** @param {string} text */
export const tokens = (text) => countTokens(text, { disallowedSpecial: new Set() });

/**
 * Clients show the model one form or the other, so a reply costs the larger.
 * @param {import("./mcp.mjs").Reply} reply
 */
export const replyTokens = (reply) => Math.max(tokens(reply.text), tokens(reply.json));
