import { describe, expect, it } from 'vitest';
import { MUTATIONS } from './mutations.js';
import { formatReport } from './report.js';
import { runChaos } from './run.js';

/** Only stops a hang: a lost job takes the run itself minutes to give up on. */
const TIMEOUT_MS = 420_000;

describe.runIf(process.platform === 'linux')('a short chaos run', { timeout: TIMEOUT_MS }, () => {
  it('loses, repeats and leaves nothing', async () => {
    const report = await runChaos({ seed: 1, turns: 120, faults: 60 });
    expect(report.violations, formatReport(report)).toEqual([]);
    expect(report.turns).toBeGreaterThanOrEqual(120);
    expect(report.faults.length).toBeGreaterThanOrEqual(60);
    // A fault that finds no victim is passed over, so a change in how they are known could silence it.
    for (const victim of ['keeper', 'CLI', 'client']) expect(formatReport(report)).toContain(`kill a ${victim}`);
    expect(formatReport(report)).toContain('cut the power');
    for (const figure of ['fallbacks', 'fresh conversations', 'steers that joined a turn', 'turns timeout'])
      expect(report.figures[figure], figure).toBeGreaterThan(0);
  });

  it('merges each task of a plan once', async () => {
    const report = await runChaos({ seed: 1, workload: 'plans', turns: 14, faults: 12 });
    expect(report.violations, formatReport(report)).toEqual([]);
    expect(report.figures['tasks merged']).toBeGreaterThanOrEqual(12);
  });

  it('replays each workflow as it first went', async () => {
    const report = await runChaos({ seed: 1, workload: 'workflows', turns: 40, faults: 20 });
    expect(report.violations, formatReport(report)).toEqual([]);
    expect(formatReport(report)).toContain("kill a workflow's process");
    for (const figure of ['children', 'sleeps', 'questions', 'commands'])
      expect(report.figures[figure], figure).toBeGreaterThan(0);
  });

  it('fires each slot once, records every one, and loses no notification', async () => {
    const report = await runChaos({ seed: 1, workload: 'schedules', turns: 25, faults: 12 });
    expect(report.violations, formatReport(report)).toEqual([]);
    expect(report.figures['things told']).toBeGreaterThan(report.figures['slots started']);
  });

  it('fails when a keeper sends a prompt that the CLI has saved', async () => {
    const report = await runChaos({ seed: 1, turns: 0, faults: 0, without: 'saved-prompt', keep: false });
    expect(report.violations.map(({ kind }) => kind)).toContain(MUTATIONS['saved-prompt'].finds);
  });

  it('fails when a fallback is not told the present request', async () => {
    const report = await runChaos({ seed: 1, turns: 0, faults: 0, without: 'present-request', keep: false });
    expect(report.violations.map(({ kind }) => kind)).toContain(MUTATIONS['present-request'].finds);
  });
});
