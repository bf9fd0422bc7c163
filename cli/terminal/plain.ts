import stripAnsi from 'strip-ansi';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Removes from a user's or model's text everything that a terminal would obey. Tabs and line breaks stay. */
export function plain(text: string): string {
  return stripAnsi(text).replace(CONTROLS, '');
}

/** Formats JSON for a terminal. It also escapes the control characters that `JSON.stringify` leaves as they are. */
export function safeJson(value: unknown): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]/g, escaped);
}
