/** Asks a CLI which models it has. That takes seconds, so the answer is kept for a while. */

import type { Cli, Place } from '../../../adapters/common/adapter.ts';
import { failureOf } from '../../../adapters/common/failure.ts';
import { within } from '../../../adapters/process/within.ts';
import { hideSecrets } from '../../../adapters/secrets/hide.ts';
import { oneLine } from '../../../adapters/text/text.ts';
import { digest } from '../../base/index.ts';
import type { Engine } from '../../core/index.ts';
import type { Discovery } from '../../model/index.ts';
import { keys } from '../../store/index.ts';

const KEPT_MS = 300_000;
/** How long a failure is kept. It is short, since the user may be logging in right now. */
const FAILURE_KEPT_MS = 30_000;

/** Lists a CLI's models. A query that outlasts `timeoutMs` goes on, so that the next call finds its answer. */
export async function discoverModels(engine: Engine, cli: Cli, place: Place, timeoutMs: number): Promise<Discovery> {
  if (!cli.capabilities.model) return { status: 'unsupported', models: [] };
  const key = keys.models(
    engine.host,
    digest(JSON.stringify([cli.name, place.command, place.cwd, place.env.HOME, place.env.PATH]), 32),
  );
  const kept = await engine.store.read(key);
  if (kept) return kept;
  const asking = ask(engine, cli, place).then(async (found) => {
    await engine.store.cache(key, found, found.error ? FAILURE_KEPT_MS : KEPT_MS).catch(() => {});
    return found;
  });
  return (await within(timeoutMs, asking)) ?? { status: 'failed', models: [], error: 'model_discovery_timeout' };
}

async function ask({ ports }: Engine, cli: Cli, place: Place): Promise<Discovery> {
  try {
    const models = await ports.models(cli, place);
    return { status: models.length > 0 ? 'available' : 'unsupported', models };
  } catch (error) {
    const { kind, message } = failureOf(error);
    if (kind === 'auth')
      return { status: 'unavailable', models: [], error: 'model_discovery_command_failed', detail: cli.loginHint };
    return {
      status: 'failed',
      models: [],
      error: kind === 'missing' ? 'model_discovery_spawn_failed' : 'model_discovery_failed',
      detail: oneLine(hideSecrets(message, place.env), 200),
    };
  }
}
