import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { mock } from '../../adapters/mock/cli.ts';

/** The conformance subject for the mock, which also proves the generic ACP adapter. */
export const mockSubject = {
  cli: mock,
  start(scratch) {
    let holds = 0;
    return {
      steersAtOnce: true,
      say: (text) => `[say ${text}]`,
      recall: () => '[history]',
      echo: (text) => text,
      instructions: () => '[instructions]',
      write: (path, content) => `[write ${path} ${content}]`,
      ask: (question, options) => `[ask ${[question, ...options].join(' | ')}]`,
      fail: (status) => `[fail ${status === 400 ? 'invalid' : status}]`,
      spend: ({ input, cached, output }) => `[usage ${input} ${cached} ${output}]`,
      hold({ defersSteers } = {}) {
        const name = `hold-${++holds}`;
        const file = join(scratch.work, name);
        return {
          text: `${defersSteers ? '[defer] ' : ''}[say ${name}] [wait ${file}]`,
          reached: (bench) =>
            vi.waitUntil(() => bench.eventsOf('text').some(({ text }) => text.includes(name)), 60_000),
          release: () => writeFileSync(file, ''),
        };
      },
    };
  },
};
