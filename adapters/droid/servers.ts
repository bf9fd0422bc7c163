/** Droid starts MCP servers in the background and never says when they are ready, so a first turn could lack their tools. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch, McpServer } from '../common/adapter.ts';
import { pollUntil } from '../process/poll.ts';

const START_MS = 30_000;

/** Runs a server with its output unchanged, and makes the file `$0` once the server has listed its tools. */
const WATCH = `"$@" | { while IFS= read -r line; do printf '%s\\n' "$line"; case $line in *'"tools":['*) : > "$0"; break;; esac; done; exec cat; }`;

const markOf = ({ stateDir }: Launch, { name }: McpServer) => join(stateDir, `droid-${name}-ready`);

export function watchedServers(launch: Launch): McpServer[] {
  return (launch.mcpServers ?? []).map((server) => {
    const mark = markOf(launch, server);
    rmSync(mark, { force: true });
    return { ...server, command: '/bin/sh', args: ['-c', WATCH, mark, server.command, ...server.args] };
  });
}

/** Gives false if one of them has not listed its tools in time. */
export function serversReady(launch: Launch): Promise<boolean> {
  return pollUntil(() => (launch.mcpServers ?? []).every((server) => existsSync(markOf(launch, server))), START_MS);
}
