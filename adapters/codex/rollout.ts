import type { Prompt } from '../common/adapter.ts';
import { scanJsonLines } from '../process/scan-file.ts';

interface Line {
  payload?: { role?: string; content?: { text?: string }[]; item?: { type?: string; client_id?: string } };
}

/** Whether a thread's file holds a prompt. Undefined if the file cannot be read. */
export async function rolloutHas(file: string, prompt: Prompt): Promise<boolean | undefined> {
  let hasId = false;
  // Codex writes the message and then its id. A kill between the two leaves only the text to go by.
  let endsWithText = false;
  try {
    await scanJsonLines<Line>(file, /"role":"user"|"UserMessage"/, ({ payload }) => {
      if (payload?.item?.type === 'UserMessage') {
        hasId ||= payload.item.client_id === prompt.id;
        endsWithText = false;
      } else if (payload?.role === 'user') endsWithText ||= payload.content?.[0]?.text === prompt.text;
    });
  } catch (error) {
    // The file appears with the first message.
    return (error as NodeJS.ErrnoException).code === 'ENOENT' ? false : undefined;
  }
  return hasId || endsWithText;
}
