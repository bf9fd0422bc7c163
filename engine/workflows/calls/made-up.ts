/** The results that a dry run gives in the place of real ones. */

import { oneLine } from '../../../adapters/text/text.ts';
import { messageOf, SquadError } from '../../base/index.ts';
import type { Step, StepOutcome } from '../../model/index.ts';
import { readOutput } from '../../turns/index.ts';
import type { CheckedCall } from './check.ts';

/** After so many replies of one schema, its lists may be empty, so that a loop which waits for that comes to an end. */
const FULL_REPLIES = 3;
const TRIES = 20;
const MADE_UP_FILE = 'made-up.txt';
const MADE_UP_DIFF = `diff --git a/${MADE_UP_FILE} b/${MADE_UP_FILE}\n--- /dev/null\n+++ b/${MADE_UP_FILE}\n@@ -0,0 +1 @@\n+made up\n`;

export class MadeUpReplies {
  private readonly uses = new Map<string, number>();

  /** What a step gives when all goes well. */
  async forCall(call: CheckedCall, { id }: Step): Promise<StepOutcome> {
    return { json: JSON.stringify(await this.valueFor(call, id)) };
  }

  private valueFor(call: CheckedCall, id: string): unknown {
    switch (call.kind) {
      case 'agent':
      case 'send':
        return call.turn?.schema ? this.fitting(call.turn.schema) : `A made-up reply to ${id}`;
      case 'sh':
        return { code: 0, stdout: '', stderr: '' };
      case 'ask':
        return call.options[0] ?? 'A made-up answer';
      case 'plan':
        return call.spec.tasks.map(({ id, title = id }) => ({
          plan: call.spec.plan,
          id,
          title,
          status: 'done',
          summary: 'Made up',
        }));
      case 'clis':
        return call.names ?? ['claude', 'codex'];
      case 'diff':
        return { diff: MADE_UP_DIFF, changed_files: [MADE_UP_FILE] };
      case 'apply':
        return { changed_files: [MADE_UP_FILE] };
      default:
        return undefined;
    }
  }

  /** A value that fits the schema. The same run always gets the same ones. */
  private async fitting(schema: string): Promise<unknown> {
    const { generateSync } = await import('json-schema-faker');
    const use = (this.uses.get(schema) ?? 0) + 1;
    this.uses.set(schema, use);
    let faults = '';
    for (let tries = 0; tries < TRIES; tries++) {
      const roomy = this.withLists(JSON.parse(schema), tries >= TRIES / 2 ? undefined : use <= FULL_REPLIES ? 2 : 0);
      const options = {
        seed: use * TRIES + tries,
        alwaysFakeOptionals: true,
        fillProperties: false,
        maxDefaultItems: 3,
      };
      let value: unknown;
      try {
        value = generateSync(roomy as Record<string, unknown>, options);
      } catch (error) {
        faults = messageOf(error);
        continue;
      }
      const read = await readOutput(JSON.stringify(value) ?? '', schema);
      if ('output' in read) return read.output;
      faults = read.faults;
    }
    throw new SquadError(
      'output_invalid',
      `No reply that fits the schema could be made up: ${oneLine(faults, 300)}.`,
      'Check that some value can meet the schema.',
    );
  }

  /** Gives each list the wanted length, as far as its own bounds allow. */
  private withLists(schema: unknown, length: number | undefined): unknown {
    if (length === undefined || typeof schema !== 'object' || schema === null) return schema;
    if (Array.isArray(schema)) return schema.map((item) => this.withLists(item, length));
    const inner = Object.fromEntries(
      Object.entries(schema).map(([key, value]) => [key, this.withLists(value, length)]),
    );
    if (inner.type !== 'array' || inner.prefixItems) return inner;
    const size = Math.min(
      Math.max(length, Number(inner.minItems ?? 0)),
      Number(inner.maxItems ?? Number.POSITIVE_INFINITY),
    );
    return { ...inner, minItems: size, maxItems: size };
  }
}
