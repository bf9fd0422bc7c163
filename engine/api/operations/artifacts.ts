import { z } from 'zod';
import { checkRoomForWork, checkSize, iso, MAX_ARTIFACT_CHARS, newId, SquadError } from '../../base/index.ts';
import {
  addArtifact,
  artifactOfMessage,
  contentOf,
  findOrStartSession,
  findSession,
  sessionId,
} from '../../core/index.ts';
import { refuseSubagent } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { ANYONE } from '../definition/access.ts';
import { paging } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { time } from '../views/shapes.ts';

const MAX_METADATA_CHARS = 4000;

const artifactId = z.object({ artifact_id: z.string() });

export const postArtifact = operation({
  summary: 'Store a text that other agents can read by its id',
  route: 'POST /v1/artifacts',
  effect: 'acts',
  access: {
    subagents: 'own',
    async check(engine, caller, { session_id }) {
      if (
        caller.subagentId &&
        session_id &&
        (await findSession(engine, caller, session_id))?.id !== (await findSession(engine, caller))?.id
      )
        refuseSubagent(caller, 'post to another session');
    },
  },
  needsDirectory: true,
  input: z.object({
    session_id: sessionId,
    kind: z.string().min(1).max(100).describe('Such as patch, review or notes'),
    content: z.string(),
    path: z.string().max(1024).optional(),
    metadata: z.record(z.string(), z.unknown()).optional(),
    producer_peer_id: z.string().max(100).optional(),
  }),
  output: artifactId,
  run: async (engine, caller, { session_id, kind, content, path, metadata = {}, producer_peer_id }) => {
    const metadata_json = JSON.stringify(metadata);
    checkSize('artifact', content, MAX_ARTIFACT_CHARS);
    checkSize('metadata', metadata_json, MAX_METADATA_CHARS);
    checkRoomForWork(engine.home);
    const session = await findOrStartSession(engine, caller, session_id);
    const id = newId('art');
    const producer = caller.subagentId ?? producer_peer_id ?? 'main';
    await engine.transact(async (tx) => {
      tx.set(keys.text(id), content);
      addArtifact(tx, { id, session_id: session.id, producer, kind, path: path ?? null, metadata_json, text_id: id });
    });
    return { artifact_id: id };
  },
});

export const getArtifact = operation({
  summary: 'Read an artifact',
  route: 'GET /v1/artifacts/:artifact_id',
  effect: 'reads',
  access: ANYONE,
  input: z.object({
    artifact_id: z.string(),
    offset: z.int().nonnegative().default(0).describe('The next_offset of the page before'),
  }),
  output: z.object({
    artifact: z.object({
      id: z.string(),
      session_id: z.string(),
      producer_peer_id: z.string().nullable(),
      kind: z.string(),
      path: z.string().nullable(),
      content: z.string(),
      metadata_json: z.string(),
      created_at: time,
    }),
    offset: z.int(),
    total_chars: z.int(),
  }),
  run: async ({ store }, _caller, { artifact_id, offset }) => {
    const artifact = await store.read(keys.artifact(artifact_id));
    if (!artifact)
      throw new SquadError(
        'artifact_not_found',
        `There is no artifact ${artifact_id}.`,
        'Use an artifact_id that a result gave you.',
      );
    const { id, session_id, producer, kind, path, metadata_json, created_at } = artifact;
    const content = await contentOf(store, artifact.text_id);
    return {
      artifact: {
        id,
        session_id,
        producer_peer_id: producer,
        kind,
        path,
        content: content.slice(offset),
        metadata_json,
        created_at: iso(created_at),
      },
      offset,
      total_chars: content.length,
    };
  },
});

export const messageAsArtifact = operation({
  summary: 'Make a long message or reply readable as an artifact, with no copy of its text',
  route: 'POST /v1/messages/:message_id/artifact',
  effect: 'acts',
  access: ANYONE,
  input: z.object({
    message_id: z.string().startsWith('msg_'),
    session_id: z.string(),
    from: z.string().optional().describe('Who wrote it'),
  }),
  output: artifactId,
  async run(engine, caller, { message_id: id, session_id, from = null }) {
    await findSession(engine, caller, session_id);
    if (!(await engine.store.hasAny(keys.text(id))))
      throw new SquadError(
        'validation_error',
        `There is no message ${id}.`,
        'Use a message_id that a result gave you.',
      );
    return { artifact_id: await artifactOfMessage(engine, { id, session_id, from }) };
  },
});

export const skimArtifacts = operation({
  summary: "A session's newest artifacts, newest first, each with the start of its text, for a screen",
  route: 'GET /v1/browse/artifacts',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ session_id: z.string(), limit: paging.limit, bytes: z.int().positive().optional() }),
  output: z.object({
    artifacts: z.array(
      z.object({
        id: z.string(),
        producer: z.string().nullable(),
        kind: z.string(),
        path: z.string().nullable(),
        start: z.string(),
        created_at: time,
      }),
    ),
  }),
  async run({ store }, _caller, { session_id, limit, bytes }) {
    const ids = await store.items(keys.artifacts(session_id), -limit, -1);
    const skimmed = (await store.readAll(ids.reverse().map(keys.artifact))).map(async (artifact) => {
      const { id, producer, kind, path, text_id, created_at } = artifact;
      return {
        id,
        producer,
        kind,
        path,
        start: bytes ? await store.textStart(text_id, bytes) : '',
        created_at: iso(created_at),
      };
    });
    return { artifacts: await Promise.all(skimmed) };
  },
});
