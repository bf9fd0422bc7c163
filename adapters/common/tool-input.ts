/** The arguments of a tool call, for a person to read. */
import { previewWithoutSecrets } from '../secrets/hide.ts';

export type ToolInput = Record<string, unknown>;

const MAIN_FIELDS = ['command', 'file_path', 'notebook_path', 'pattern', 'path', 'url', 'query'];

const mainField = (input: ToolInput) => MAIN_FIELDS.find((field) => typeof input[field] === 'string');

/** The whole command, path or address that the call is about, or else all its arguments. */
export function subjectOf(input: ToolInput = {}): string {
  const field = mainField(input);
  return field ? String(input[field]) : JSON.stringify(input);
}

/** The arguments that the subject leaves out, one on a line. */
export function detailOf(input: ToolInput = {}, env: Record<string, string> = {}): string {
  const field = mainField(input);
  const others = Object.entries(input).filter(([name]) => field && name !== field);
  return others.map(([name, value]) => `${name}: ${previewWithoutSecrets(JSON.stringify(value), env)}`).join('\n');
}
