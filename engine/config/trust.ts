/** `squad trust`: a project's config file, its agents, and the settings that it has for the CLIs. */

import { relative } from 'node:path';
import { BUILT_IN_CLIS } from '../../adapters/catalog.ts';
import { type Environment, type Home, pathName } from '../base/index.ts';
import { projectAgentFiles } from './agents/files.ts';
import { cliSettingsFiles } from './cli-settings.ts';
import { findProjectFile, readConfigFile } from './files.ts';
import { forgetTrust, recordTrust } from './trusted/records.ts';

/** `grants` has a line for each key that trust governs. Both lists are empty where the project has no such files. */
export function trustProject(home: Home, cwd: string, env: Environment): { files: string[]; grants: string[] } {
  const path = findProjectFile(cwd);
  const config = path === undefined ? [] : [readConfigFile(path)];
  const agents = projectAgentFiles(cwd, env).flatMap(({ path, digest, agent }) =>
    agent && digest ? [{ path, digest, agent }] : [],
  );
  const ofClis = cliSettingsFiles(BUILT_IN_CLIS, cwd, env);
  const files = [...config, ...agents, ...ofClis];
  for (const file of files) recordTrust(home, file);
  const settings = config
    .flatMap((file) => file.settings)
    .filter(({ rule }) => rule.project !== 'never' && rule.project !== 'always')
    .map(({ path, rule, value }) => `${pathName(path)}: ${(rule.show ?? JSON.stringify)(value as object)}`);
  const roles = agents.flatMap(({ agent: { name, profile, max_depth } }) => [
    ...(profile ? [`agent ${name}: profile ${profile}`] : []),
    ...(max_depth > 0 ? [`agent ${name}: maxDepth ${max_depth}`] : []),
  ]);
  const commands = ofClis.map(({ path, grants }) => `${relative(cwd, path)}: ${grants.join(', ')}`);
  return { files: files.map((file) => file.path), grants: [...settings, ...roles, ...commands] };
}

/** `files` are those that had been trusted. It works on a file that no longer parses. */
export function revokeTrust(home: Home, cwd: string, env: Environment): { files: string[] } {
  const others = [...projectAgentFiles(cwd, env), ...cliSettingsFiles(BUILT_IN_CLIS, cwd, env)];
  const paths = [findProjectFile(cwd) ?? [], others.map(({ path }) => path)].flat();
  return { files: paths.filter((path) => forgetTrust(home, path)) };
}
