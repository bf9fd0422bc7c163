/** Each coding CLI as a subagent would meet it: started with the environment that a subagent gets. */

import type { Cli, Inspection, Place } from '../../adapters/common/adapter.ts';
import { isUnknownFlag } from '../../adapters/common/classify.ts';
import { failureOf } from '../../adapters/common/failure.ts';
import { locateCli } from '../../adapters/process/namesakes.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { messageOf, userHome } from '../../engine/base/index.ts';
import { type Config, environmentForCli, knownClis } from '../../engine/config/index.ts';
import { ports } from '../../workers/ports.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { about, type Finding } from './finding.ts';
import { type Registration, registrationOf } from './registration.ts';

/** The variables by which a CLI that has subscriptions can be made to bill an API account. */
const KEYS: Record<string, string[]> = {
  claude: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  codex: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  kimi: ['KIMI_API_KEY', 'KIMI_MODEL_API_KEY'],
  antigravity: ['GEMINI_API_KEY'],
};

export interface CliReport {
  cli: string;
  path: string | null;
  version: string | null;
  tested_version: string | null;
  login: Inspection['login'] | null;
  registration: Registration['state'] | null;
  findings: Finding[];
}

export function examineClis(invocation: Invocation, config: Config): Promise<CliReport[]> {
  const isUnused = (cli: Cli) => cli.isPreset && !config.subagents[cli.name] && !locateCli(cli, invocation.env);
  const real = knownClis(config).filter((cli) => cli.name !== 'mock' && !isUnused(cli));
  return Promise.all(real.map((cli) => examine(invocation, config, cli)));
}

export function noneInstalled(reports: CliReport[]): Finding[] {
  if (reports.some(({ path }) => path)) return [];
  const fix = 'Install one and log in. `squad demo` works without.';
  return [about('CLIs').problem('No coding CLI is on the PATH.', fix)];
}

async function examine(invocation: Invocation, config: Config, cli: Cli): Promise<CliReport> {
  const say = about(cli.name);
  const [program = ''] = cli.command;
  const path = locateCli(cli, invocation.env) ?? null;
  const report: CliReport = {
    cli: cli.name,
    path,
    version: null,
    tested_version: cli.testedVersion ?? null,
    login: null,
    registration: null,
    findings: [],
  };
  const { findings } = report;
  if (!cli.testedVersion) findings.push(say.note(`Squad's tests have never run the real ${cli.label}.`));
  if (!path) {
    const level = config.subagents[cli.name]?.command ? 'problem' : 'note';
    findings.unshift(say[level](`${program} is not on the PATH.`, cli.installHint));
    return report;
  }

  const place = { command: cli.command, cwd: userHome(invocation.env) };
  const inspect = (env: Record<string, string>) => ports.inspect(cli, { ...place, env });
  const env = environmentForCli(invocation.env, config, cli, place.cwd);
  try {
    const { version, login } = await inspect(env);
    Object.assign(report, { version: version ?? null, login });
    findings.push(...versionFindings(cli, version));
    findings.push(...(await flagFindings(cli, { ...place, env })));
    if (login === 'none') findings.push(say.problem(`${cli.label} is not logged in.`, cli.loginHint));
    if (login === 'api_key') findings.push(...(await billingFindings(cli, env, inspect)));
  } catch (error) {
    findings.push(say.problem(`${path} does not start: ${messageOf(error)}`, cli.installHint));
  }
  const registration = registrationOf(invocation, cli.name);
  if (registration?.finding) findings.push(registration.finding);
  return { ...report, registration: registration?.state ?? null };
}

function versionFindings({ name, testedVersion, installHint }: Cli, version: string | undefined): Finding[] {
  const say = about(name);
  if (!testedVersion || version === testedVersion) return [];
  if (!version) return [say.warning('It does not tell its version, so it may not run at all.', installHint)];
  if (version.localeCompare(testedVersion, 'en', { numeric: true }) > 0) {
    return [say.note(`${version} is newer than the ${testedVersion} that Squad was tested with.`)];
  }
  const message = `${version} is older than the ${testedVersion} that Squad was tested with.`;
  return [say.warning(message, `Update it. ${installHint}`)];
}

/** Asking for its models starts a CLI with the flags of its protocol, and calls no model. */
async function flagFindings(cli: Cli, place: Place): Promise<Finding[]> {
  const failure = await ports.models(cli, place).then(() => undefined, failureOf);
  if (!failure || !isUnknownFlag(failure)) return [];
  const fix = cli.testedVersion ? `Install ${cli.testedVersion}, which Squad was tested with.` : cli.installHint;
  return [about(cli.name).problem(`It refuses a flag that Squad needs: ${oneLine(failure.message, 300)}`, fix)];
}

/** Only the CLI knows which login wins, so it is asked again without the keys. */
async function billingFindings(
  cli: Cli,
  env: Record<string, string>,
  inspect: (env: Record<string, string>) => Promise<Inspection>,
): Promise<Finding[]> {
  const keys = KEYS[cli.name]?.filter((name) => env[name]) ?? [];
  if (keys.length === 0) return [];
  const { login } = await inspect(Object.fromEntries(Object.entries(env).filter(([name]) => !keys.includes(name))));
  if (login !== 'subscription') return [];
  return [
    about(cli.name).warning(
      `${keys.join(' and ')} is exported, so subagents are billed to that key and not to your subscription.`,
      `To withhold it, put \`env: { deny: [${keys.join(', ')}] }\` in Squad's config.yml.`,
    ),
  ];
}
