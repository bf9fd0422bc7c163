/** Squad's rules for Gemini CLI's policy engine. They are given as an administrator's, so no rule of the user's widens them. */
import { stringify } from 'smol-toml';
import { NO_BACKGROUND } from '../presets/hooks.ts';

const SHELL = 'run_shell_command';

const ALWAYS = [
  // Leaving plan mode would switch to a mode that edits files unasked.
  { toolName: 'enter_plan_mode', decision: 'deny' },
  { toolName: SHELL, argsPattern: '"is_background":true', decision: 'deny', denyMessage: NO_BACKGROUND },
];

const READ_ONLY = [{ toolName: [SHELL, 'write_file', 'replace', 'save_memory', 'invoke_agent'], decision: 'deny' }];

export function policyFor(profile: string): string {
  const rules = profile === 'readonly' ? [...ALWAYS, ...READ_ONLY] : ALWAYS;
  return stringify({ rule: rules.map((rule) => ({ ...rule, priority: 999 })) });
}
