import { afterAll, beforeAll, expect, test } from 'vitest';
import { typesAnswer } from '../../mcp/results/subagent-types.ts';
import { enableCli } from '../support/clis.js';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { startModel } from '../support/model/index.js';

const squad = sharedSquad({
  config: `subagents:
  claude:
    model_profiles:
      "*": {priority: 1, avoid_for: [poetry], effort_profiles: {max: {summary: general, priority: 5}}}
      HAIKU: {priority: 99, effort_profiles: {max: {summary: specific}}}
      no-such-model: {priority: 100}
`,
});
let model;
beforeAll(async () => {
  model = await startModel();
  for (const cli of ['codex', 'claude']) enableCli(squad.scratch, cli, model.url);
});
afterAll(() => model.close());

test("lists each real CLI's own models, with Squad's hints under the user's, and keeps the answer", async () => {
  const mcp = await connectMcp(squad, { env: { SQUAD_MAX_WAIT: '2m' } });
  const listing = await mcp.call('list_subagent_types');
  const [codex, claude] = listing.available_subagents;
  expect(listing.available_subagents.map(({ type }) => type)).toEqual(['codex', 'claude', 'mock']);
  expect(codex.model_discovery).toMatchObject({ status: 'available', default_model: expect.stringMatching(/^gpt/) });
  expect(codex.model_discovery.models[0]).toMatchObject({
    is_default: true,
    reasoning_efforts: expect.arrayContaining(['high']),
    profile: { source: 'official_default' },
  });
  expect(claude.model_discovery.models[1]).toMatchObject({
    id: 'haiku',
    profile: {
      source: 'merged',
      cost_tier: 'low',
      priority: 99,
      avoid_for: ['poetry'],
      effort_profiles: { max: { summary: 'specific', priority: 5 } },
    },
  });
  expect(JSON.stringify(listing)).not.toContain('no-such-model');

  squad.write(`${squad.scratch.bin}/codex`, '#!/bin/sh\nexit 1\n');
  const again = await mcp.call('list_subagent_types', { cli: 'codex', search: codex.model_discovery.default_model });
  expect(again.available_subagents).toMatchObject([{ model_discovery: { status: 'available' } }]);
  expect(model.requests).toEqual([]);
});

test('hundreds of models fit one result, which says how to find the rest', async () => {
  const listing = await squad.call('subagents.types', { cli: 'claude' });
  const [type] = listing.available_subagents;
  const models = Array.from({ length: 800 }, (_, n) => ({
    ...type.model_discovery.models[1],
    id: `provider/model-${n}`,
  }));
  const large = { ...type, model_discovery: { ...type.model_discovery, models } };
  const { value } = typesAnswer({ ...listing, available_subagents: Array(6).fill(large) });
  expect(JSON.stringify(value).length).toBeLessThan(12_000);
  expect(value.available_subagents[5].model_discovery.more).toMatch(/^\d+ more: .*search/);
});
