/** Qwen Code's record of a conversation, which is the only place that tells of a request that it is about to retry. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Place } from '../common/adapter.ts';
import { settingsFolder } from '../common/settings.ts';
import { scanJsonLines } from '../process/scan-file.ts';

const API_ERROR = /"event\.name":"qwen-code\.api_error"/;

export interface ApiError {
  error_message: string;
  status_code?: number;
}

export class ChatRecord {
  private readonly projects: string;
  private file?: string;
  private offset = 0;

  constructor(
    place: Place,
    private readonly sessionId: string,
  ) {
    this.projects = join(place.env.QWEN_RUNTIME_DIR || settingsFolder(place, 'QWEN_HOME', '.qwen'), 'projects');
  }

  /** Passes over all that has been written so far. */
  skipToEnd(): void {
    // The file is made with the first prompt.
    this.file ??= (existsSync(this.projects) ? readdirSync(this.projects) : [])
      .map((project) => join(this.projects, project, 'chats', `${this.sessionId}.jsonl`))
      .find(existsSync);
    this.offset = (this.file && statSync(this.file, { throwIfNoEntry: false })?.size) || 0;
  }

  /** Visits the failed requests that were written since the last call. */
  async readErrors(visit: (error: ApiError) => void): Promise<void> {
    const start = this.offset;
    this.skipToEnd();
    if (!this.file || this.offset <= start) return;
    const take = (line: { systemPayload?: { uiEvent?: ApiError } }) =>
      line.systemPayload?.uiEvent && visit(line.systemPayload.uiEvent);
    await scanJsonLines(this.file, API_ERROR, take, start);
  }
}
