/** A launch as pi's command line. */

import type { Launch } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import { programPath } from '../common/programs.ts';
import { saveStateFile } from '../common/state-file.ts';
import { pi } from './cli.ts';
import { type ExtensionSettings, THINKING_LEVELS } from './protocol.ts';
import { BUILT_IN_TOOLS, handedOverPrefixes, READING_TOOLS } from './tools.ts';

export function argumentsFor(launch: Launch, sessionId: string): string[] {
  const { profile, model, effort } = launch;
  if (!pi.profiles[profile]) throw invalid(`pi has no profile ${profile}`);
  // pi would only warn, and go on with its default.
  if (effort && !THINKING_LEVELS.includes(effort)) {
    throw invalid(`pi has no effort ${effort}. It takes ${THINKING_LEVELS.join(', ')}`);
  }
  return [
    ...['--session-id', sessionId, '--extension', saveExtension(launch)],
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--thinking', effort] : []),
    ...(profile === 'pi_readonly' ? ['--no-approve'] : []),
    ...toolArguments(launch),
  ];
}

function toolArguments(launch: Launch): string[] {
  let offered = launch.tools === 'builtins' ? BUILT_IN_TOOLS : launch.tools;
  if (launch.profile === 'pi_readonly') offered = READING_TOOLS.filter((tool) => offered?.includes(tool) ?? true);
  if (!offered) return [];
  // With a leading + or -, pi would take the list as a change to its defaults.
  const odd = offered.find((tool) => !/^[\w*][\w*.-]*$/.test(tool));
  if (odd !== undefined) throw invalid(`${JSON.stringify(odd)} is not the name of a tool`);
  // No such tool is built in, and this is its name in pi's usual extension for the web.
  if (offered.includes('web_fetch')) offered = [...offered, 'fetch_content'];
  const names = [...offered, ...handedOverPrefixes(launch).map((prefix) => `${prefix}*`)];
  if (names.length === 0) return ['--no-tools', '--no-mcp'];
  // A list that names no MCP tool leaves them all in place.
  return ['--tools', names.join(','), ...(names.some((name) => name.startsWith('mcp__')) ? [] : ['--no-mcp'])];
}

/** Writes the module that pi loads: Squad's extension, bound to this launch. */
function saveExtension(launch: Launch): string {
  const { profile, instructions, mcpServers = [] } = launch;
  const settings: ExtensionSettings = { checksTools: profile !== 'pi_auto', instructions, mcpServers };
  const source = `const { extend } = require(${JSON.stringify(programPath('pi-extension'))});
module.exports = (pi) => extend(pi, ${JSON.stringify(settings)});
`;
  return saveStateFile(launch, 'pi-squad.cjs', source);
}
