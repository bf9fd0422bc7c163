/** Agents end some replies with data that Squad has asked them for. A person reads those otherwise. */

const CHOICE_BLOCK = /%%AGENT_SQUAD_CHOICE%%.*?%%END_AGENT_SQUAD_CHOICE%%/gs;

/** For a reply whose questions are shown as such. */
export const withoutChoiceBlocks = (text: string) => text.replace(CHOICE_BLOCK, '');

/** Lays out the bare JSON object that a report or a verdict ends with. */
export function withJsonAsCode(text: string): string {
  const start = `\n${text}`.lastIndexOf('\n{');
  try {
    return start < 0
      ? text
      : `${text.slice(0, start)}\n\n\`\`\`json\n${JSON.stringify(JSON.parse(text.slice(start)), null, 2)}\n\`\`\``;
  } catch {
    return text;
  }
}
