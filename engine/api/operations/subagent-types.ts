import { z } from 'zod';
import { profileNames } from '../../../adapters/catalog.ts';
import type { Cli, Model } from '../../../adapters/common/adapter.ts';
import {
  cliHints,
  environmentForListing,
  HINTS_VERSION,
  isInstalled,
  knownClis,
  loadConfig,
  MODEL_HINTS,
  namedCli,
  type RoutingProfiles,
  routingOf,
} from '../../config/index.ts';
import { type Discovery, existingDirectory, waitOptionsOf } from '../../model/index.ts';
import { discoverModels } from '../../turns/index.ts';
import { ANYONE } from '../definition/access.ts';
import { operation } from '../definition/operation.ts';
import { texts } from '../views/shapes.ts';

const DISCOVERY_MS = 45_000;

const selection = z.object({ parameter: z.string(), source: z.string() }).optional();

const model = z.object({
  id: z.string(),
  label: z.string().optional(),
  is_default: z.boolean().optional(),
  reasoning_efforts: texts.optional(),
  default_reasoning_effort: z.string().optional(),
  profile: z.looseObject({ source: z.string() }).optional().describe('Hints on what it suits'),
});

const subagentType = z.object({
  type: z.string(),
  roles: texts,
  strengths: z.string(),
  weaknesses: z.string(),
  status: z.string(),
  permission_profiles: texts,
  model_selection: z.object({ model: selection, reasoningEffort: selection }),
  model_discovery: z.object({
    status: z.enum(['available', 'unsupported', 'unavailable', 'failed']),
    error: z.string().optional(),
    detail: z.string().optional(),
    source: z.string(),
    default_model: z.string().optional(),
    reasoning_efforts: texts,
    default_reasoning_effort: z.string().optional(),
    models: z.array(model),
  }),
});

export const listSubagentTypes = operation({
  summary: 'The installed CLIs, with their models and hints on what each suits',
  route: 'GET /v1/subagent-types',
  effect: 'reads',
  access: ANYONE,
  input: z.object({
    cwd: z.string().default('.'),
    cli: z.string().optional().describe('Only this CLI, with more of its models'),
    search: z.string().optional().describe('Only models whose id contains this'),
  }),
  output: z.object({
    available_subagents: z.array(subagentType),
    not_installed: texts,
    hints_version: z.int(),
    note: z.string(),
  }),
  run: async (engine, caller, { cwd: wantedCwd = '.', cli: name, search = '' }) => {
    const cwd = existingDirectory(caller, wantedCwd);
    const { config } = loadConfig(engine.home, cwd, caller.env);
    const clis = name ? [namedCli(config, name)] : knownClis(config);
    const { timeoutMs } = waitOptionsOf(caller, DISCOVERY_MS);
    const types = clis
      .filter((cli) => isInstalled(cli, caller.env))
      .map(async (cli) => {
        const env = environmentForListing(caller.env, config, cli, cwd);
        const found = await discoverModels(engine, cli, { command: cli.command, cwd, env }, timeoutMs);
        return describeType(cli, found, search.toLowerCase(), config.subagents[cli.name]?.model_profiles);
      });
    return {
      available_subagents: await Promise.all(types),
      not_installed: clis.filter((cli) => !isInstalled(cli, caller.env)).map((cli) => cli.name),
      hints_version: HINTS_VERSION,
      note: 'Profiles are routing hints, not measurements or prices. A model that is not listed may still be asked for.',
    };
  },
});

function describeType(cli: Cli, { models, ...discovery }: Discovery, search: string, own?: RoutingProfiles) {
  const usual = models.find((model) => model.isDefault);
  const described = models
    .filter(({ id }) => id.toLowerCase().includes(search))
    .map((model) => describeModel(model, own));
  // What the user wrote about comes before what only Squad has hints for, so that it survives when the list is cut.
  const rank = ({ is_default, profile }: (typeof described)[number]) =>
    (is_default ? 1000 : 0) + (profile && profile.source !== 'official_default' ? 200 : 0) + (profile?.priority ?? 0);
  return {
    type: cli.name,
    ...cliHints(cli.name),
    status: 'available',
    permission_profiles: profileNames(cli),
    model_selection: {
      model: cli.capabilities.model ? { parameter: 'model', source: 'model_discovery' } : undefined,
      reasoningEffort: cli.capabilities.effort
        ? { parameter: 'reasoning_effort', source: 'model_discovery' }
        : undefined,
    },
    model_discovery: {
      ...discovery,
      source: cli.label,
      default_model: usual?.id,
      reasoning_efforts: [...new Set(models.flatMap((model) => model.efforts ?? []))],
      default_reasoning_effort: usual?.defaultEffort,
      models: described.sort((a, b) => rank(b) - rank(a)),
    },
  };
}

function describeModel({ id, label, isDefault, efforts, defaultEffort }: Model, own?: RoutingProfiles) {
  return {
    id,
    label: label === id ? undefined : label,
    is_default: isDefault || undefined,
    reasoning_efforts: efforts,
    default_reasoning_effort: defaultEffort,
    profile: routingOf(id, MODEL_HINTS, own),
  };
}
