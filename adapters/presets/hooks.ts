/** Hooks that keep a tool from running, in the form that Qwen Code and Droid both take: exit code 2 blocks the call. */

export const NO_BACKGROUND = 'Nothing may run on after your turn. Run this in the foreground.';

/** `matcher` is a regular expression for tools' names. With a `field`, only a call that sets it to true is blocked. */
export function blockingHook(matcher: string, reason: string, field?: string) {
  const condition = field ? `grep -E '"${field}": ?true' >/dev/null || exit 0` : 'cat >/dev/null';
  return { matcher, hooks: [{ type: 'command', command: `${condition}; echo '${reason}' >&2; exit 2` }] };
}
