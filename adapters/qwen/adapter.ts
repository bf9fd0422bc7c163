import { dirname, join } from 'node:path';
import type { Launch } from '../common/adapter.ts';
import { textIn } from '../common/settings.ts';
import { flag, handOver, onlyOwnServers, presetAdapter } from '../presets/adapter.ts';
import { withSettings } from '../presets/added-settings.ts';
import { blockingHook, NO_BACKGROUND } from '../presets/hooks.ts';
import { ANSWER_HOOK, answerHookVariables } from './answers.ts';
import { qwen } from './cli.ts';
import { QwenSideChannel } from './side-channel.ts';

/** These would work on after the turn, leave the profile's mode or directory, or wait for an answer that ACP cannot carry. */
const NEVER = [
  ...['agent', 'list_agents', 'send_message', 'create_sub_session', 'team_create', 'workflow', 'monitor'],
  ...['get_goal', 'update_goal', 'enter_plan_mode', 'exit_plan_mode', 'enter_worktree', 'ask_user_question'],
];
/** A skill may bring hooks, which run commands. */
const CHANGING = [
  'skill',
  'run_shell_command',
  'exec',
  'write_file',
  'edit',
  'notebook_edit',
  'save_memory',
  'image_gen',
];

/** By default it calls the model again after each turn, to suggest a prompt and to write memories and skills. */
const NOTHING_AFTER_THE_TURN = {
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
  ui: { enableFollowupSuggestions: false },
};

const hooks = {
  PreToolUse: [blockingHook('^run_shell_command$', NO_BACKGROUND, 'is_background')],
  Stop: [ANSWER_HOOK],
};

export const qwenAdapter = presetAdapter(qwen, {
  args: ['--acp'],
  env: { QWEN_CODE_DISABLE_CRON: '1', QWEN_CODE_UNATTENDED_RETRY: '0', QWEN_DISABLE_AUTO_TITLE: '1' },
  traits: {
    // It starts in a mode in which a model decides what needs asking.
    modes: { auto: 'default', prompt: 'default', readonly: 'default' },
    announcesEarly: true,
    asksWithArguments: true,
    losesEarlyCancel: true,
    stopsAtDenial: true,
    alwaysAnswers: true,
    grantsTooMuch: true,
    hasModelFlag: true,
    toolNameOf: ({ _meta }) => textIn([_meta], 'toolName'),
  },

  prepare(launch) {
    const system = systemFiles(launch);
    const disabled = launch.profile === 'readonly' ? [...NEVER, ...CHANGING] : NEVER;
    const settings = withSettings(system.settings, { ...NOTHING_AFTER_THE_TURN, hooks, tools: { disabled } });
    // An id from its list has the protocol added, which the flag does not take. The session is given that id instead.
    const model = /\([\w-]+\)$|^qwen-route:/.test(launch.model ?? '') ? undefined : launch.model;
    return {
      args: [...flag('--model', model), ...onlyOwnServers(launch)],
      env: {
        QWEN_CODE_SYSTEM_SETTINGS_PATH: handOver(launch, 'qwen-settings.json', settings),
        QWEN_CODE_SYSTEM_DEFAULTS_PATH: system.defaults,
        ...answerHookVariables(launch),
      },
    };
  },

  sideChannel: (launch, listener) => new QwenSideChannel(launch, listener),
});

/** It takes settings for one process only in place of those of the machine's administrator. These are their files. */
function systemFiles({ env }: Launch) {
  const folder = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
  const settings = env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(folder, 'settings.json');
  return { settings, defaults: env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(settings), 'system-defaults.json') };
}
