import { processCaller } from '../../client/caller.ts';
import { problemOf } from '../../engine/base/index.ts';
import { loadConfig, loadContextSettings } from '../../engine/config/index.ts';
import { readStore } from '../../workers/stack/store-record.ts';
import { listNativeContexts } from '../hooks/list.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { age, compact } from '../terminal/format.ts';
import { toneOfState } from '../terminal/paint.ts';

export async function showContext(invocation: Invocation, { session, all }: { session?: string; all?: boolean }) {
  const { home, env, out } = invocation;
  const { cwd } = processCaller(home);
  const { config } = loadConfig(home, cwd, env);
  const { settings, problems } = loadContextSettings(home, env, config.context);
  for (const problem of problems) out.note(problem);
  const natives = listNativeContexts(settings, cwd, { session, all });

  async function ownSubagents() {
    // Whoever uses only the hooks has no store, and should not get one for looking.
    if (!readStore(home) && !config.redis.url) return [];
    return invocation.squad.subagents
      .contexts({ session, all })
      .then(({ contexts }) => contexts)
      .catch((error) => {
        if (natives.length === 0) throw error;
        out.note(`Squad's own subagents are left out: ${problemOf(error).message}`);
        return [];
      });
  }

  const rows = [...(await ownSubagents()).map((row) => ({ ...row, native: false })), ...natives];
  const size = (tokens: number | null) => (tokens === null ? '?' : compact(tokens));
  out.result(rows, () =>
    out.list(
      ['ALIAS', 'CLI', 'TOKENS', 'PEAK', 'WINDOW', 'COMPACTED', 'LEVEL', 'SEEN', 'MODEL'],
      rows.map(({ alias, cli, native, tokens, peak, window, compactions, level, updated_at, model }) => [
        alias,
        native ? `${cli} (native)` : cli,
        size(tokens),
        size(peak),
        size(window),
        size(compactions),
        { text: level ?? 'unknown', tone: toneOfState(level ?? '') },
        updated_at ? age(updated_at) : '-',
        model ?? '-',
      ]),
      'No subagents here. --all lists those of other repositories.',
    ),
  );
}
