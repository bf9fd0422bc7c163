/** Artifacts and timelines, a result's worth at a time. `next_offset` is null on the last page. */
import { head } from '../../adapters/text/text.ts';
import { getMessages } from '../../engine/api/messages.ts';
import { parseArguments } from '../../engine/base/input/arguments.ts';
import { artifactOfMessage, getArtifact } from '../../engine/core/artifacts.ts';
import type { Engine } from '../../engine/core/engine.ts';
import type { describeMessage } from '../../engine/core/timeline.ts';
import type { Caller } from '../../engine/model/caller.ts';
import { bounded } from './bound.ts';
import { type Fields, fits, largest, RESULT_BYTES } from './envelope.ts';

/** More than fit on a page even when they are empty. */
const MESSAGES_READ = 50;
/** What the fields around a page's messages may take. */
const PAGE_FRAME_BYTES = 200;

export async function artifactPage(engine: Engine, caller: Caller, args: unknown): Promise<Fields> {
  const { artifact, offset, total_chars } = await getArtifact(engine, caller, parseArguments(getArtifact.schema, args));
  // However large its metadata is, half of the page is left for the content.
  const frame = await bounded(engine, caller, { artifact: { ...artifact, content: '' } }, RESULT_BYTES / 2);
  const page = (chars: number) => {
    const content = head(artifact.content, chars);
    const next_offset = content.length < artifact.content.length ? offset + content.length : null;
    return { ...frame, artifact: { ...(frame.artifact as Fields), content }, offset, next_offset, total_chars };
  };
  return page(largest(2, RESULT_BYTES, (chars) => fits(page(chars))));
}

export async function messagesPage(engine: Engine, caller: Caller, args: unknown): Promise<Fields> {
  const asked = parseArguments(getMessages.schema, args);
  const limit = Math.min(asked.limit, MESSAGES_READ);
  const { messages: read, total } = await getMessages(engine, caller, { ...asked, limit });
  const page = (messages: Fields[]) => {
    const reached = asked.offset + messages.length;
    return { messages, total, next_offset: reached < total ? reached : null };
  };
  let messages: Fields[] = [];
  for (const message of read.toReversed()) {
    const more = [await shownMessage(engine, message), ...messages];
    if (!fits(page(more))) break;
    messages = more;
  }
  return page(messages);
}

/** One that no page could hold is cut to a third of a page, so that its neighbours show beside it. */
async function shownMessage(engine: Engine, message: Awaited<ReturnType<typeof describeMessage>>): Promise<Fields> {
  if (fits(message, RESULT_BYTES - PAGE_FRAME_BYTES)) return message;
  const artifact_id = await artifactOfMessage(engine, { ...message, from: message.from_peer_id });
  const start = (chars: number) => {
    const content = head(message.content, chars);
    return { ...message, content, truncated: true, artifact_id, next_offset: content.length };
  };
  return start(largest(0, RESULT_BYTES, (chars) => fits(start(chars), RESULT_BYTES / 3)));
}
