import { digest } from '../base/index.ts';

/** What a listing covers: everything, one repository or one session. */
export type Scope = string;

export const scopes = {
  all: 'all',
  repository: (path: string): Scope => `repo-${digest(path, 16)}`,
  session: (id: string): Scope => id,
};
