/** Artifacts and timelines, a result's worth at a time. `next_offset` is null on the last page. */

import { head } from '../../adapters/text/text.ts';
import { OPERATIONS } from '../../client/engine.ts';
import type { InputOf, ResultOf, Squad } from '../../client/index.ts';
import { parseArguments } from '../../engine/base/index.ts';
import { bounded } from './bound.ts';
import { type Fields, fits, largest, RESULT_BYTES } from './envelope.ts';

/** How many messages are read for a page. It is more than fit, even when they are empty. */
const MESSAGES_READ = 50;
/** What the fields around a page's messages may take. */
const PAGE_FRAME_BYTES = 200;

export async function artifactPage(squad: Squad, args: unknown): Promise<Fields> {
  const { artifact, offset, total_chars } = await squad.artifacts.get(args as InputOf<'artifacts.get'>);
  // However large its metadata is, half of the page is left for the content.
  const frame = await bounded(squad, { artifact: { ...artifact, content: '' } }, RESULT_BYTES / 2);
  const page = (chars: number) => {
    const content = head(artifact.content, chars);
    const next_offset = content.length < artifact.content.length ? offset + content.length : null;
    return { ...frame, artifact: { ...(frame.artifact as Fields), content }, offset, next_offset, total_chars };
  };
  return page(largest(2, RESULT_BYTES, (chars) => fits(page(chars))));
}

export async function messagesPage(squad: Squad, args: unknown): Promise<Fields> {
  const asked = parseArguments(OPERATIONS['messages.list'].input, args);
  const limit = Math.min(asked.limit, MESSAGES_READ);
  const { messages: read, total } = await squad.messages.list({ ...asked, limit });
  const page = (messages: Fields[]) => {
    const reached = asked.offset + messages.length;
    return { messages, total, next_offset: reached < total ? reached : null };
  };
  let messages: Fields[] = [];
  for (const message of read.toReversed()) {
    const more = [await shownMessage(squad, message), ...messages];
    if (!fits(page(more))) break;
    messages = more;
  }
  return page(messages);
}

/** Gives a message for a page. One too long for any page is cut to a third of one, so its neighbours show beside it. */
async function shownMessage(squad: Squad, message: ResultOf<'messages.list'>['messages'][number]): Promise<Fields> {
  if (fits(message, RESULT_BYTES - PAGE_FRAME_BYTES)) return message;
  const { id: message_id, session_id, from_peer_id } = message;
  const { artifact_id } = await squad.artifacts.ofMessage({ message_id, session_id, from: from_peer_id ?? undefined });
  const start = (chars: number) => {
    const content = head(message.content, chars);
    return { ...message, content, truncated: true, artifact_id, next_offset: content.length };
  };
  return start(largest(0, RESULT_BYTES, (chars) => fits(start(chars), RESULT_BYTES / 3)));
}
