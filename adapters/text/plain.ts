import stripAnsi from 'strip-ansi';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Removes from a user's or model's text everything that a terminal would obey. Tabs and line breaks stay. */
export function plain(text: string): string {
  return stripAnsi(text).replace(CONTROLS, '');
}
