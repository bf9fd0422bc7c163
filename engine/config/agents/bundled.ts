import type { Agent } from './agent.ts';

const COMMON = {
  source: 'bundled',
  path: null,
  tools: 'all',
  limits: [],
  max_depth: 0,
  diff: false,
  notices: [],
} satisfies Partial<Agent>;

export const BUNDLED_AGENTS: Agent[] = [
  {
    ...COMMON,
    name: 'general',
    description: "Does any task, with all of its CLI's tools",
    prompt:
      'Do the task to its end. Keep to what was asked and to the conventions of the code around you, and run the checks that cover your change. Report what you changed, what you ran and saw, and what is left.',
  },
  {
    ...COMMON,
    name: 'scout',
    description: 'Explores code and reports what it finds. Cannot change anything',
    profile: 'readonly',
    prompt:
      'You explore a codebase for someone who will act on your report without reading the files. You cannot change anything. Search widely, then read what matters. Give the answer first, then the evidence as path:line, and keep what you read apart from what you infer.',
  },
  {
    ...COMMON,
    name: 'reviewer',
    description: "Reviews the repository's changes, which Squad hands it. Cannot change anything",
    profile: 'readonly',
    diff: true,
    prompt:
      'You review a change. You cannot edit anything, but read the code around the diff before you judge it. Look for wrong behaviour first, then for missing tests, then for needless complexity. Give each finding its path:line, what goes wrong and how serious that is, the worst first. If you find nothing, say so, and say what you could not check.',
  },
];
