/** opencode's models. Left alone it picks one that it hosts itself and that needs no login, which Squad never does. */

import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Inspection, Model, Place } from '../common/adapter.ts';
import { CliFailure, invalid } from '../common/failure.ts';
import { parseJsonLine } from '../process/lines.ts';
import type { Server } from './server.ts';

interface Provider {
  id: string;
  options?: { apiKey?: string };
  models: Record<
    string,
    { name?: string; limit?: { context?: number }; variants?: object; capabilities?: { input?: { image?: boolean } } }
  >;
}

interface Providers {
  providers: Provider[];
  default: Record<string, string>;
}

export interface ModelRef {
  providerID: string;
  modelID: string;
}

export const idOf = ({ providerID, modelID }: ModelRef) => `${providerID}/${modelID}`;

/** The effort that leaves the choice to the model's provider. */
const NO_EFFORT = 'default';

const isAnonymous = ({ options }: Provider) => options?.apiKey === 'public';

export class ModelCatalog {
  private readonly models = new Map<string, Provider['models'][string] & { provider: Provider }>();

  private constructor(
    private readonly place: Place,
    private readonly offered: Providers,
    private readonly configured: string | undefined,
    private readonly recent: string[],
    /** By model, the effort that was last chosen in opencode's own interface. */
    private readonly chosenEfforts: Record<string, string>,
  ) {
    for (const provider of offered.providers) {
      for (const [id, model] of Object.entries(provider.models))
        this.models.set(`${provider.id}/${id}`, { ...model, provider });
    }
  }

  static async load(server: Server, place: Place): Promise<ModelCatalog> {
    const [offered, config, state] = await Promise.all([
      server.call<Providers>('GET', '/config/providers'),
      server.call<{ model?: string }>('GET', '/config'),
      readOwnFile<{ recent?: ModelRef[]; variant?: Record<string, string> }>(place, 'state', 'model.json'),
    ]);
    return new ModelCatalog(place, offered, config.model, (state?.recent ?? []).map(idOf), state?.variant ?? {});
  }

  /** For a launch that names no model. `earlier` is the one that a resumed conversation had, and `agents` the agent's own. */
  choose(earlier?: string, agents?: string): string {
    if (earlier && this.isLoggedInTo(earlier)) return earlier;
    const model = agents ?? this.usual;
    if (model && this.models.has(model)) return model;
    if (model) {
      throw invalid(
        `opencode's config names the model ${model}, which it does not offer. Correct that, or log in to its provider`,
      );
    }
    const message = 'opencode is not logged in, and Squad uses one of its free hosted models only if you name it';
    throw new CliFailure({ kind: 'auth', message });
  }

  /** For a launch that names no effort. Over ACP opencode would take the model's lowest, which it does nowhere else. */
  chooseEffort(model: string, ...preferred: (string | undefined)[]): string | undefined {
    const efforts = Object.keys(this.models.get(model)?.variants ?? {});
    if (efforts.length === 0) return undefined;
    const offered = [...efforts, NO_EFFORT];
    return [...preferred, this.chosenEfforts[model]].find((effort) => offered.includes(effort ?? '')) ?? NO_EFFORT;
  }

  windowOf(model: string): number | undefined {
    return this.models.get(model)?.limit?.context || undefined;
  }

  takesImages(model: string): boolean {
    return this.models.get(model)?.capabilities?.input?.image !== false;
  }

  list(): Model[] {
    const { usual } = this;
    return [...this.models].map(([id, { name, variants }]) => {
      const efforts = Object.keys(variants ?? {});
      return { id, label: name, isDefault: id === usual, ...(efforts.length > 0 && { efforts }) };
    });
  }

  async login(): Promise<Inspection['login']> {
    const provider = this.models.get(this.usual ?? '')?.provider;
    if (!provider) return 'none';
    if (isAnonymous(provider)) return 'unknown';
    const logins = await readOwnFile<Record<string, { type?: string }>>(this.place, 'data', 'auth.json');
    return logins?.[provider.id]?.type === 'oauth' ? 'subscription' : 'api_key';
  }

  /** The configured model, else the last one used in opencode's own interface, else a provider's default. */
  private get usual(): string | undefined {
    const defaults = Object.entries(this.offered.default).map(([providerID, modelID]) => idOf({ providerID, modelID }));
    return this.configured ?? [...this.recent, ...defaults].find((model) => this.isLoggedInTo(model));
  }

  private isLoggedInTo(model: string): boolean {
    const provider = this.models.get(model)?.provider;
    return provider !== undefined && !isAnonymous(provider);
  }
}

async function readOwnFile<T>({ env }: Place, kind: 'data' | 'state', name: string): Promise<T | undefined> {
  const usual = join(env.HOME ?? homedir(), '.local', kind === 'data' ? 'share' : 'state');
  const file = join(env[`XDG_${kind.toUpperCase()}_HOME`] || usual, 'opencode', name);
  return parseJsonLine<T>(await readFile(file, 'utf8').catch(() => ''));
}
