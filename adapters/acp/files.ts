/** Reading and writing on an agent's behalf, which lets a profile bind the writes that it would not ask about. */

import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { RequestError, type ToolCallUpdate, type WriteTextFileRequest } from '@agentclientprotocol/sdk';
import type { Launch, Listener } from '../common/adapter.ts';
import { decide } from '../common/approval.ts';
import { previewWithoutSecrets } from '../secrets/hide.ts';
import { DETAIL_CHARS } from './permissions.ts';
import { pathsOf } from './tool-calls.ts';

const INTERNAL_ERROR = -32603;

export class WriteGate {
  private readonly allowedOnce = new Set<string>();
  private readonly allowedAlways = new Set<string>();

  constructor(
    private readonly launch: Launch,
    private readonly listener: Listener,
  ) {}

  /** Notes an edit that the agent did ask about, so that nobody is asked twice. */
  grant(call: ToolCallUpdate, isLasting: boolean): void {
    if (call.kind !== 'edit') return;
    const grants = isLasting ? this.allowedAlways : this.allowedOnce;
    for (const path of pathsOf(call)) grants.add(resolve(this.launch.cwd, path));
  }

  async allows({ path, content }: WriteTextFileRequest): Promise<boolean> {
    if (this.allowedOnce.delete(path) || this.allowedAlways.has(path)) return true;
    const { profile: name, mayEdit } = this.launch;
    const request = {
      action: `Write: ${path}`,
      detail: previewWithoutSecrets(content, this.launch.env, DETAIL_CHARS),
      canAlwaysAllow: true,
      edits: [path],
    };
    const verdict = await decide(this.listener, { name, asks: name === 'prompt', mayEdit }, request);
    if (verdict === 'allow_always') this.allowedAlways.add(path);
    return verdict !== 'deny';
  }

  endTurn(): void {
    this.allowedOnce.clear();
  }
}

/** An agent takes a note of its own that is not written yet for an empty one, but only if it reads it itself. */
export async function readText(path: string, isOwnNote: boolean): Promise<{ content: string }> {
  if (isOwnNote && !existsSync(path)) return { content: '' };
  try {
    // Text that was decoded with losses could be written back with them.
    return { content: new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await readFile(path)) };
  } catch (error) {
    throw asRequestError(error, path);
  }
}

export async function writeText({ path, content }: WriteTextFileRequest, isAllowed: boolean): Promise<object> {
  if (!isAllowed) throw new RequestError(INTERNAL_ERROR, `Permission to write ${path} was denied`);
  await writeFile(path, content).catch((error) => Promise.reject(asRequestError(error, path)));
  return {};
}

function asRequestError(error: unknown, path: string): RequestError {
  const { code, message } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' ? RequestError.resourceNotFound(path) : new RequestError(INTERNAL_ERROR, message);
}
