/** `squad discover` and `squad doctor`. */

import type { Invocation } from '../invocation/invocation.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { counted } from '../terminal/format.ts';
import type { Output } from '../terminal/output.ts';
import type { Tone } from '../terminal/paint.ts';
import { type CliReport, examineClis, noneInstalled } from './clis.ts';
import { examineConfig } from './config.ts';
import type { Finding } from './finding.ts';
import { examineSandbox } from './sandbox.ts';
import { examineStack } from './stack.ts';

const TONES: Record<Finding['level'], Tone | undefined> = {
  ok: 'green',
  note: undefined,
  warning: 'yellow',
  problem: 'red',
};
const LOGINS = { subscription: 'subscription', api_key: 'API key', none: 'logged out', unknown: 'unknown' };

interface Flags {
  strict?: boolean;
}

export async function discover(invocation: Invocation, flags: Flags) {
  const { out } = invocation;
  const { config, findings: ofConfig } = examineConfig(invocation);
  const clis = await examineClis(invocation, config);
  const faults = ofConfig.filter(({ level }) => level === 'problem');
  const findings = [...findingsOf(clis), ...faults];
  out.result(clis, () => show(out, clis, findings));
  if (out.json) for (const { message } of faults) out.note(message);
  return exitCode(findings, flags);
}

export async function doctor(invocation: Invocation, flags: Flags) {
  const { home, env, out } = invocation;
  const { config, findings: ofConfig } = examineConfig(invocation);
  const [clis, ofStack] = await Promise.all([examineClis(invocation, config), examineStack(home, env, config)]);
  const findings = [...findingsOf(clis), ...ofStack, ...(await examineSandbox(home, env, config)), ...ofConfig];
  const code = exitCode(findings, flags);
  out.result({ ok: code === EXIT.done, clis, findings }, () => {
    show(out, clis, findings);
    const countOf = (level: string) => counted(findings.filter((finding) => finding.level === level).length, level);
    out.line(`\n${countOf('problem')}, ${countOf('warning')}.`);
  });
  return code;
}

function findingsOf(clis: CliReport[]): Finding[] {
  return [...clis.flatMap(({ findings }) => findings), ...noneInstalled(clis)];
}

function exitCode(findings: Finding[], { strict }: Flags): number {
  return findings.some(({ level }) => level === 'problem' || (strict && level === 'warning')) ? EXIT.failed : EXIT.done;
}

function show(out: Output, clis: CliReport[], findings: Finding[]): void {
  const heading = ['CLI', 'VERSION', 'TESTED', 'LOGIN', 'SQUAD TOOLS', 'PATH'];
  const rows = clis.map(({ cli, version, tested_version, login, registration, path }) => [
    cli,
    version ?? '-',
    tested_version ?? 'never',
    login ? LOGINS[login] : '-',
    registration ?? '-',
    path ?? 'not found',
  ]);
  out.table([heading.map((text) => ({ text, tone: 'dim' })), ...rows]);
  if (findings.length > 0) out.line();
  const width = Math.max(...findings.map(({ subject }) => subject.length));
  for (const { level, subject, message, fix } of findings) {
    const lead = `${level.padEnd('problem'.length)}  ${subject.padEnd(width)}  `;
    const margin = ' '.repeat(lead.length);
    out.line(lead + message.replaceAll('\n', `\n${margin}`), TONES[level]);
    if (fix) out.line(margin + fix, 'dim');
  }
}
