/** `squad install` and `squad uninstall`. */

import { processCaller } from '../../client/caller.ts';
import { type Problem, parseDuration, problemOf, SquadError, suggestion } from '../../engine/base/index.ts';
import { isInstalled, knownClis, loadHomeConfig } from '../../engine/config/index.ts';
import { refuseSubagent } from '../../engine/model/index.ts';
import { durationFlag } from '../invocation/flags.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { EXIT, exitCodeOfRefusal } from '../terminal/exit-codes.ts';
import type { Output } from '../terminal/output.ts';
import { hostsOf } from './main-agents/main-agents.ts';
import { hostTarget } from './main-agents/register.ts';
import { service } from './service/service.ts';
import { applySteps, describeStep } from './steps.ts';
import { forgetFound, rememberFound } from './targets/found.ts';
import type { InstallOptions, InstallPlan, Target } from './targets/target.ts';

const OTHER_NAMES: Record<string, string> = { 'claude-code': 'claude', 'kimi-code': 'kimi', agy: 'antigravity' };
/** Node's timers, which most main agents use, overflow soon after the longest. */
const TIMEOUT_MS = { least: parseDuration('1s'), most: parseDuration('24d') };

type Action = 'install' | 'uninstall';

interface Flags {
  dryRun?: boolean;
  approve?: boolean;
  hooks?: boolean;
  timeout?: string;
}

interface Done extends InstallPlan {
  target: string;
  dry_run: boolean;
  backups: string[];
}

export const install = commandFor('install');
export const uninstall = commandFor('uninstall');

function commandFor(action: Action) {
  return async (invocation: Invocation, given: string, flags: Flags) => {
    const { home, env, out } = invocation;
    const name = given.trim().toLowerCase();
    const dry_run = flags.dryRun === true;
    const options = optionsOf(name, flags);
    if (!dry_run) refuseSubagent(processCaller(home), `${action} Squad`);

    async function carryOut(target: Target): Promise<Done> {
      const { firstFound, ...plan } = target[action](invocation, options);
      if (dry_run) return { target: target.name, dry_run, ...plan, backups: [] };
      if (action === 'install') await target.prepare?.(invocation);
      const leavesSome = action === 'install' || options.hooks;
      if (leavesSome) rememberFound(home, { ...plan, firstFound });
      const backups = await applySteps(plan.steps, env);
      if (!leavesSome) forgetFound(home, plan.steps);
      return { target: target.name, dry_run, ...plan, backups };
    }

    if (name !== 'all') {
      const done = await carryOut(targetNamed(invocation, name));
      return out.result(withoutSecrets(done), () => show(out, done));
    }
    // One CLI's broken file does not keep Squad from the others.
    const results: (Done | { target: string; error: Problem })[] = [];
    for (const target of everyHost(invocation, action)) {
      results.push(await carryOut(target).catch((error) => ({ target: target.name, error: problemOf(error) })));
    }
    out.result(
      results.map((result) => ('error' in result ? result : withoutSecrets(result))),
      () => {
        for (const result of results) 'error' in result ? out.problem(result.error) : show(out, result);
      },
    );
    const refused = results.find((result) => 'error' in result);
    return refused ? exitCodeOfRefusal(refused.error.code) : EXIT.done;
  };
}

function optionsOf(name: string, { approve, hooks, timeout }: Flags): InstallOptions {
  if (hooks && !['claude', 'all'].includes(OTHER_NAMES[name] ?? name)) {
    throw new SquadError('validation_error', '--hooks is for Claude Code.', 'Name claude, or leave it out.');
  }
  if (name === service.name && (approve || timeout !== undefined)) {
    throw new SquadError('validation_error', '--approve and --timeout are for a coding CLI.', 'Leave them out.');
  }
  const timeoutMs = durationFlag('--timeout', timeout);
  if (timeoutMs !== undefined && (timeoutMs < TIMEOUT_MS.least || timeoutMs > TIMEOUT_MS.most)) {
    throw new SquadError('validation_error', '--timeout must be from 1s to 24d.', 'Give one such as 10m.');
  }
  return { approve, hooks, timeoutMs };
}

function targetNamed({ env }: Invocation, name: string): Target {
  const targets = [...hostsOf(env).map(hostTarget), service];
  const target = targets.find((candidate) => [name, OTHER_NAMES[name]].includes(candidate.name));
  if (target) return target;
  const names = [...targets.map((known) => known.name), 'all'];
  const near = suggestion(name, names);
  const hint = `${near ? `Did you mean ${near}? ` : ''}The targets are: ${names.join(', ')}.`;
  throw new SquadError('validation_error', `Squad has no installer for "${name}".`, hint);
}

/** An entry may outlast its CLI, so uninstalling looks everywhere. */
function everyHost({ home, env }: Invocation, action: Action): Target[] {
  const targets = hostsOf(env).map(hostTarget);
  if (action === 'uninstall') return targets;
  const clis = knownClis(loadHomeConfig(home, env)).filter((cli) => isInstalled(cli, env));
  const installed = targets.filter(({ name }) => clis.some((cli) => cli.name === name));
  if (installed.length > 0) return installed;
  throw new SquadError(
    'adapter_unavailable',
    `None of ${targets.map(({ name }) => name).join(', ')} is on the PATH.`,
    'Install one, or name it to set it up all the same.',
  );
}

function withoutSecrets(done: Done) {
  return {
    ...done,
    steps: done.steps.map((step) => (step.action === 'edit' ? { ...step, content: undefined } : step)),
  };
}

function show(out: Output, { dry_run, steps, backups, outcome }: Done): void {
  for (const step of steps) {
    out.line(dry_run ? `Would ${describeStep(step)}` : describeStep(step), dry_run ? undefined : 'dim');
    const detail = step.action === 'write' ? step.content : step.action === 'edit' && step.changes.join('\n');
    if (dry_run && detail) out.line(detail.replace(/^(?=.)/gm, '    '), 'dim');
  }
  for (const backup of backups) out.line(`backup ${backup}`, 'dim');
  if (!dry_run || steps.length === 0) for (const line of outcome) out.line(line);
}
