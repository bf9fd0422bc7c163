/** What a form for new work offers: where, and on which CLI. */

import { existsSync } from 'node:fs';
import { z } from 'zod';
import { repositoryOf } from '../../base/index.ts';
import { defaultClis, isInstalled, knownClis, loadConfig } from '../../config/index.ts';
import { existingDirectory, scopes } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { ANYONE } from '../definition/access.ts';
import { operation } from '../definition/operation.ts';
import { project } from '../views/shapes.ts';

const RECENT_SESSIONS = 200;

export const listProjects = operation({
  summary: 'The repositories on this host that have had work lately, the latest first',
  route: 'GET /v1/projects',
  effect: 'reads',
  access: ANYONE,
  input: z.object({}),
  output: z.object({ projects: z.array(project) }),
  async run({ store, home }) {
    const sessions = await store.newest(keys.sessions(scopes.all), keys.session, { limit: RECENT_SESSIONS });
    const directories = [...new Set(sessions.map(({ cwd }) => cwd))];
    const usable = directories.filter((cwd) => existsSync(cwd) && !`${cwd}/`.startsWith(`${home.root}/`));
    return { projects: [...new Set(usable.map(repositoryOf))] };
  },
});

export const listClis = operation({
  summary: 'The installed CLIs by name. None of them is started',
  route: 'GET /v1/clis',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ cwd: z.string().default('.') }),
  output: z.object({
    clis: z.array(z.object({ name: z.string(), label: z.string() })),
    default: z.string().optional().describe('The one that is taken where none is named'),
  }),
  async run(engine, caller, { cwd }) {
    const { config } = loadConfig(engine.home, existingDirectory(caller, cwd ?? '.'), caller.env);
    const installed = knownClis(config).filter((cli) => isInstalled(cli, caller.env));
    return {
      clis: installed.map(({ name, label }) => ({ name, label })),
      default: defaultClis(config, caller.env)[0]?.name,
    };
  },
});
