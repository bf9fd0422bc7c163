import { z } from 'zod';
import { SquadError, stepTo } from '../base/index.ts';
import { type Caller, repositoryScope, type Subagent } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine } from './engine.ts';
import { findSession, sessionId } from './sessions.ts';

export const subagentRef = {
  session_id: sessionId,
  alias: z.string().optional(),
  subagent_id: z.string().optional(),
};

export type SubagentRef = z.output<z.ZodObject<typeof subagentRef>>;

const LISTED_NAMESAKES = 10;

export async function findSubagent(
  engine: Engine,
  caller: Caller,
  { session_id, alias, subagent_id }: SubagentRef,
): Promise<Subagent> {
  const id = subagent_id ?? (/^sub_[\da-f-]{36}$/.test(alias ?? '') ? alias : undefined);
  const session = id && !session_id ? undefined : await findSession(engine, caller, session_id);
  if (id) {
    const subagent = await engine.store.read(keys.subagent(id));
    if (subagent && (!session || subagent.session_id === session.id)) return subagent;
    throw new SquadError(
      'subagent_not_found',
      `There is no subagent ${id}${session ? ` in session ${session.id}` : ''}.`,
      `See ${stepTo('subagents.list', { all: true })}.`,
    );
  }
  if (!alias) throw new SquadError('validation_error', 'No subagent was named.', 'Give its alias or subagent_id.');

  const inSession = session && (await engine.store.read(keys.alias(session.id, alias)));
  if (inSession) return engine.store.require(keys.subagent(inSession));

  const ids = await engine.store.members(keys.namesakes(repositoryScope(caller.cwd), alias));
  const everyone = await engine.store.readAll(ids.map(keys.subagent));
  const open = everyone.filter((subagent) => !subagent.closed_at);
  const namesakes = (open.length > 0 ? open : everyone).sort((a, b) => b.last_seen_at - a.last_seen_at);
  // A person means the one in this repository. A main agent may mean another main agent's, so it must say.
  if (!caller.agent && !session_id && namesakes[0] && namesakes.length === 1) return namesakes[0];
  throw unknownAlias(alias, namesakes);
}

function unknownAlias(alias: string, namesakes: Subagent[]): SquadError {
  if (namesakes.length === 0)
    return new SquadError(
      'subagent_not_found',
      `There is no subagent called "${alias}" here.`,
      `Start one with that alias, or see ${stepTo('subagents.list')}.`,
    );
  const listed = namesakes
    .slice(0, LISTED_NAMESAKES)
    .map(({ id, setup, session_id }) => `${id} (${setup.cli}, session ${session_id})`);
  return new SquadError(
    'subagent_not_found',
    `This session has no subagent called "${alias}". Other sessions in this repository have: ${listed.join('; ')}.`,
    'Name the one that you mean by its id.',
  );
}

export function checkOpen(subagent: Subagent): void {
  if (subagent.closed_at)
    throw new SquadError(
      'subagent_closed',
      `The subagent "${subagent.alias}" is closed.`,
      'Start a new one; the alias is free.',
    );
}
