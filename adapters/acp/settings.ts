/** A session's mode, model and effort, whether the agent offers them as config options or in the older ways. */

import { methods, type SessionConfigOption, type SessionModeState } from '@agentclientprotocol/sdk';
import type { Launch, Model } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import type { AgentConnection } from './connection.ts';
import { AgentError } from './errors.ts';

const CATEGORIES = { mode: 'mode', model: 'model', effort: 'thought_level' };
const LISTED_VALUES = 40;

/** What an agent reports when a session opens. */
export interface Offer {
  configOptions?: SessionConfigOption[] | null;
  modes?: SessionModeState | null;
  models?: { currentModelId: string; availableModels: { modelId: string; name?: string }[] } | null;
}

interface Setting {
  current: string;
  values: { id: string; label?: string }[];
  method: string;
  params(value: string): object;
}

function settingOf({ configOptions, modes, models }: Offer, name: keyof typeof CATEGORIES): Setting | undefined {
  const option = configOptions?.find(({ category, id }) => (category ?? id) === CATEGORIES[name]);
  if (option?.type === 'select') {
    const choices = option.options.flatMap((entry) => ('group' in entry ? entry.options : [entry]));
    return {
      current: option.currentValue,
      values: choices.map((choice) => ({ id: choice.value, label: choice.name })),
      method: methods.agent.session.setConfigOption,
      params: (value) => ({ configId: option.id, value }),
    };
  }
  if (name === 'mode' && modes) {
    const { currentModeId: current, availableModes: values } = modes;
    return { current, values, method: methods.agent.session.setMode, params: (modeId) => ({ modeId }) };
  }
  if (name === 'model' && models) {
    const values = models.availableModels.map((model) => ({ id: model.modelId, label: model.name }));
    return { current: models.currentModelId, values, method: 'session/set_model', params: (modelId) => ({ modelId }) };
  }
  return undefined;
}

/** Sets each even if the agent reports it as set, since a resumed session may misreport. Gives the model in use. */
export async function applySettings(agent: AgentConnection, sessionId: string, opened: Offer, launch: Launch) {
  const { label, modes, hasModelFlag } = agent.traits;
  const offer = { ...opened };
  const wanted = {
    mode: modes?.[launch.profile] ?? usualMode(offer, launch.profile),
    model: launch.model,
    effort: launch.effort,
  };
  // The efforts on offer depend on the model, so the order matters.
  for (const name of ['mode', 'model', 'effort'] as const) {
    if (wanted[name] === undefined) continue;
    const setting = settingOf(offer, name);
    const listed = setting && listedValue(setting, wanted[name]);
    if (!listed && name === 'model' && hasModelFlag) continue;
    const value = listed ?? wanted[name];
    if (!setting) throw invalid(`${label} offers no choice of ${name}, so "${value}" cannot be set`);
    if (!listed) throw invalid(`${label} has no ${name} "${value}". ${validValues(setting)}`);
    try {
      const changed = await agent.setUp<Offer>(setting.method, { sessionId, ...setting.params(value) });
      offer.configOptions = changed.configOptions ?? offer.configOptions;
    } catch (error) {
      if (!(error instanceof AgentError) || error.failure.kind === 'auth') throw error;
      throw invalid(`${label} refused the ${name} "${value}": ${error.message}. ${validValues(setting)}`);
    }
  }
  return launch.model ?? settingOf(offer, 'model')?.current;
}

/** Some agents add to a model's name to make its id, as in `name(provider)`. The name will do if only one value has it. */
function listedValue({ values }: Setting, wanted: string): string | undefined {
  if (values.some(({ id }) => id === wanted)) return wanted;
  const named = values.filter(({ label }) => label === wanted);
  return named.length === 1 ? named[0]?.id : undefined;
}

/** A profile that relies on being asked must not inherit a mode that never asks. */
function usualMode(offer: Offer, profile: string): string | undefined {
  const mode = settingOf(offer, 'mode');
  const preferred = profile === 'auto' ? [mode?.current] : ['default', mode?.current];
  return preferred.find((candidate) => mode?.values.some(({ id }) => id === candidate));
}

function validValues({ values }: Setting): string {
  const listed = values.slice(0, LISTED_VALUES).map(({ id }) => id);
  const more = values.length - listed.length;
  return `Valid values: ${listed.join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

/** An agent tells the efforts of its present model only. */
export function modelsOf(offer: Offer): Model[] {
  const model = settingOf(offer, 'model');
  const effort = settingOf(offer, 'effort');
  const efforts = effort && { efforts: effort.values.map(({ id }) => id), defaultEffort: effort.current };
  return (
    model?.values.map((value) => (value.id === model.current ? { ...value, isDefault: true, ...efforts } : value)) ?? []
  );
}

/** Selects each model, to learn the efforts of all. */
export async function modelsInTurn(agent: AgentConnection, sessionId: string, offer: Offer): Promise<Model[]> {
  const setting = settingOf(offer, 'model');
  const models = modelsOf(offer);
  for (const model of models) {
    if (!setting || model.isDefault) continue;
    const changed = await agent
      .setUp<Offer>(setting.method, { sessionId, ...setting.params(model.id) })
      .catch(() => ({}));
    model.efforts = settingOf(changed, 'effort')?.values.map(({ id }) => id);
  }
  return models;
}
