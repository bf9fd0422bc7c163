import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SKILL_MARK, skillText } from '../../../mcp/skill.ts';
import type { InstallStep } from '../targets/target.ts';
import type { ProgramFamily } from './entries.ts';
import type { MainAgentCli } from './main-agents.ts';

function skillOf(mainAgent: MainAgentCli, family: ProgramFamily) {
  const path = join(mainAgent.skills, family, 'SKILL.md');
  const present = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  // Agent Squad's own skill is Squad's to replace. Any other that is called squad is somebody else's.
  const isForeign = present !== undefined && family === 'squad' && !present.includes(SKILL_MARK);
  return { path, present, isForeign, content: skillText(family) };
}

export function installSkill(mainAgent: MainAgentCli, family: ProgramFamily): InstallStep[] {
  const { path, present, isForeign, content } = skillOf(mainAgent, family);
  return isForeign || present === content ? [] : [{ action: 'edit', path, content, changes: ["+ Squad's skill"] }];
}

export function removeSkill(mainAgent: MainAgentCli, family: ProgramFamily): InstallStep[] {
  const { path, present, content } = skillOf(mainAgent, family);
  return present?.includes(SKILL_MARK)
    ? [{ action: 'remove', path, backUp: present !== content, directory: true }]
    : [];
}

export function skillNotes(mainAgent: MainAgentCli, family: ProgramFamily): string[] {
  const { path, isForeign } = skillOf(mainAgent, family);
  return isForeign ? [`${path} is another skill, so Squad's was left out. The tools work without it.`] : [];
}
