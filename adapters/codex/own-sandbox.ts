/** The `workspace` level in Codex's own sandbox, for a user whose Codex config has set that sandbox up. */
import { existsSync, realpathSync, statSync } from 'node:fs';
import type { Launch, PathRule } from '../common/adapter.ts';
import type { ConfigReply, UserConfig } from './protocol.ts';

/** The name under which Codex is given Squad's rules, as one of its permission profiles. */
export const PERMISSIONS = 'squad';

/** Whether the user's Codex config says something about the sandbox that only Codex's own can honour. */
export function isSetUpByUser(reply: ConfigReply): boolean {
  const { writable_roots = [], exclude_slash_tmp, exclude_tmpdir_env_var } = reply.config.sandbox_workspace_write ?? {};
  const hasOwnPaths = writable_roots.length > 0 || exclude_slash_tmp || exclude_tmpdir_env_var;
  return Boolean(hasOwnPaths || forbidsNetwork(reply) || usersProfile(reply.config));
}

/** Squad's rules, with the user's own on top. Codex lets the deepest path decide, as the rules do. */
export function permissionProfile({ cwd, env, profile, rules = [] }: Launch, reply: ConfigReply): object {
  const own = reply.config.sandbox_workspace_write ?? {};
  const excluded = [own.exclude_slash_tmp && '/tmp', own.exclude_tmpdir_env_var && env.TMPDIR].flatMap((path) =>
    path && existsSync(path) ? [realpathSync(path)] : [],
  );
  const kept = rules.filter((rule) => !isUngrantable(rule) && !(rule.isWritable && excluded.includes(rule.path)));
  // A read-only rule outside every writable one would do nothing but let Codex read what the user's profile hides.
  const isNeeded = ({ path, isWritable }: PathRule) =>
    isWritable || kept.some((outer) => outer.isWritable && `${path}/`.startsWith(`${outer.path}/`));
  const filesystem = Object.fromEntries([
    [realpathSync(cwd), 'write'],
    ...kept.filter(isNeeded).map(({ path, isWritable }) => [path, isWritable ? 'write' : 'read']),
    ...(own.writable_roots ?? []).map((path) => [path, 'write']),
  ]);
  const base = usersProfile(reply.config);
  if (base) return { extends: base, filesystem };
  // `codex_workspace_auto` is Codex's sandbox as Codex has it, with no network unless the config gives it.
  const enabled = profile === 'codex_workspace_auto' ? own.network_access === true : !forbidsNetwork(reply);
  return { filesystem: { ':root': 'read', ...filesystem }, network: { enabled } };
}

/** On Linux, Codex starts no command at all if a single file is to be writable. */
export function isUngrantable({ path, isWritable }: PathRule): boolean {
  return isWritable && process.platform === 'linux' && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

/** Codex reports `false` also where the user has left the setting out, so only its origin tells. */
function forbidsNetwork({ config, origins }: ConfigReply): boolean {
  return 'sandbox_workspace_write.network_access' in origins && !config.sandbox_workspace_write?.network_access;
}

/** Codex's built-in profiles begin with a colon. They choose a level, which here is for Squad's profile to do. */
function usersProfile({ default_permissions: name }: UserConfig): string | undefined {
  return name && !name.startsWith(':') ? name : undefined;
}
