/** A value as a tool's result, and how much of one fits. */
import type { CallToolResult } from '@modelcontextprotocol/server';

export type Fields = Record<string, unknown>;

/** The most bytes in a result: 24 KB, less the JSON-RPC frame. Main agents cut larger ones, or put them in a file. */
export const RESULT_BYTES = 23_800;

export function toolResult(value: Fields, isError = false): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: value, isError };
}

/** Whether a value fits a result. It counts both the text and the structured copy as sent, escapes included. */
export function fits(value: Fields, bytes = RESULT_BYTES): boolean {
  return Buffer.byteLength(JSON.stringify(toolResult(value))) <= bytes;
}

/** The largest number from `low` to `high` that passes, or `low` if none does. */
export function largest(low: number, high: number, passes: (amount: number) => boolean): number {
  if (low >= high || passes(high)) return high;
  let [good, bad] = [low, high];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (passes(middle)) good = middle;
    else bad = middle;
  }
  return good;
}
