import { type ListFlags, listingOf } from '../invocation/command.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { age, clock, spending } from '../terminal/format.ts';
import { showSubagents } from './subagents.ts';

export async function list(invocation: Invocation, flags: ListFlags) {
  const { all, limit } = listingOf(flags);
  const { sessions } = await invocation.squad.sessions.list({ all, limit });
  invocation.out.result(sessions, () =>
    invocation.out.list(
      ['SESSION', 'OWNER', 'SUBAGENTS', 'ACTIVE', 'TASK OR DIRECTORY'],
      sessions.map(({ id, main_peer_id, subagent_count, updated_at, root_task, repo_path }) => [
        id,
        main_peer_id,
        String(subagent_count),
        age(updated_at),
        root_task || repo_path,
      ]),
      'No sessions here. --all lists those of other repositories.',
    ),
  );
}

export async function start(invocation: Invocation, task: string | undefined) {
  const started = await invocation.squad.sessions.start({ task });
  invocation.out.result(started, () => invocation.out.line(started.session_id));
}

export async function show(invocation: Invocation, id: string, flags: ListFlags) {
  const { out } = invocation;
  const session = await invocation.squad.sessions.show({ session_id: id, limit: listingOf(flags).limit });
  out.result(session, () => {
    out.fields({
      session: session.id,
      directory: session.repo_path,
      owner: session.main_peer_id,
      task: session.root_task,
      usage: spending(session.usage),
      started: clock(session.created_at),
    });
    if (session.subagents.length > 0) {
      out.line();
      showSubagents(out, session.subagents);
    }
    const nameOf = (peer: string | null) => session.subagents.find(({ id }) => id === peer)?.alias ?? peer;
    for (const { created_at, from_peer_id, to_peer_id, kind, content } of session.messages) {
      const peers = [from_peer_id, to_peer_id].map(nameOf).filter(Boolean).join(' → ');
      out.line(`\n${clock(created_at)}  ${peers}  ${kind}`, 'dim');
      out.line(content.replace(/^/gm, '  '));
    }
    if (session.artifacts.length > 0) {
      out.line();
      out.list(
        ['ARTIFACT', 'KIND', 'PATH'],
        session.artifacts.map(({ id, kind, path }) => [id, kind, path ?? '-']),
        '',
      );
    }
  });
}
