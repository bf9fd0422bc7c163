import type { Notification } from './protocol.ts';

/** Squad turns that feature on itself, and Codex brings a bubblewrap of its own, so the user has nothing to mend. */
const NEEDLESS =
  /^Under-development features enabled: default_mode_request_user_input\.|will use the bundled bubblewrap/;

/** Codex's warnings as notices. Most come while it starts, so they wait for a turn, and it repeats them. */
export class Warnings {
  private readonly seen = new Set<string>();
  private unshown: string[] = [];

  note(notification: Notification): void {
    const [key, text = key] = warningIn(notification);
    if (!key || !text || this.seen.has(key) || NEEDLESS.test(text)) return;
    this.seen.add(key);
    this.unshown.push(`Codex warns: ${text}`);
  }

  take(): string[] {
    return this.unshown.splice(0);
  }
}

/** What tells the warning from others, and its text if that is longer. */
function warningIn({ method, params }: Notification): [key?: string, text?: string] {
  switch (method) {
    case 'warning':
    case 'guardianWarning':
      return [params.message];
    case 'configWarning':
      return [params.summary, [params.summary, params.details].filter(Boolean).join(' ')];
    case 'mcpServer/startupStatus/updated':
      if (params.status !== 'failed') return [];
      return [`server ${params.name}`, params.error ?? `its MCP server ${params.name} did not start`];
    default:
      return [];
  }
}
