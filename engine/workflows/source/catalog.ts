import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { expandTilde, readBytes, SquadError, shown, stepTo, suggestion, userHome } from '../../base/index.ts';
import { claudeFolder, projectFolders } from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import type { Caller, Program } from '../../model/index.ts';
import type { Outline } from './meta.ts';
import { bundledFolder, programOfFile, readWorkflowFile } from './program.ts';

/** The workflows that a directory has: the bundled ones, then the user's, then the project's. Later wins. */

const WORKFLOW_FILE = /(?<!\.d|\.test|\.spec)\.m?[jt]s$/i;
const MAX_FOLDER_FILES = 1000;
const MAX_CHILDREN = 50;
/** A call of `workflow()` with a fixed name or path, as a script or a bundle has it. */
const CHILD_CALL = /\bworkflow\)?\(\s*(?:\{\s*scriptPath:\s*)?(['"`])([^'"`$\n]+)\1/g;

export const WORKFLOW_SOURCES = ['bundled', 'user', 'project'] as const;

interface Entry {
  path: string;
  source: (typeof WORKFLOW_SOURCES)[number];
  outline?: Outline;
  problem?: SquadError;
  /** What it is called, or for a file with a problem, what it may be meant to be called. All in lower case. */
  names: string[];
}

type Host = Pick<Engine, 'home' | 'ports'>;

/** Where workflows are looked up from. */
type Asker = Pick<Caller, 'cwd' | 'env'>;

export async function listWorkflows(engine: Host, asker: Asker) {
  const entries = await readEntries(engine, asker);
  const winners = new Map(entries.flatMap((entry) => entry.names.map((name) => [name, entry])));
  const workflows = [...winners.values()].flatMap(({ outline, path, source }) => {
    if (!outline) return [];
    const { name, description, when_to_use, form } = outline;
    return [{ name, description, when_to_use, form, source, path }];
  });
  return {
    workflows: workflows.sort((a, b) => a.name.localeCompare(b.name)),
    problems: entries.flatMap(({ path, problem }) => (problem ? [{ path, reason: problem.message }] : [])),
  };
}

/** `ref` is a name or a file. `notices` says so if a project's file has taken the name from another. */
export async function findWorkflow(engine: Host, asker: Asker, ref: string) {
  const path = resolve(asker.cwd, expandTilde(ref, userHome(asker.env)));
  const load = (file: string) => programOfFile(engine.ports.workflows, file);
  const looksLikePath = /\/|\.m?[jt]s$/i.test(ref);
  if (looksLikePath && existsSync(path)) return { program: await load(path), notices: [] };

  const entries = await readEntries(engine, asker);
  const namesakes = entries.filter(({ names }) => names.includes(ref.trim().toLowerCase()));
  const [found, hidden] = namesakes.toReversed();
  if (found?.problem) throw found.problem;
  if (found) {
    const hides = found.source === 'project' && hidden && hidden.source !== 'project';
    const notice = `This is the project's ${found.path}, which hides the ${hidden?.source} workflow of that name.`;
    return { program: await load(found.path), notices: hides ? [notice] : [] };
  }
  const byFile = entries.findLast((entry) => stemOf(entry.path) === ref.toLowerCase())?.outline?.name;
  const names = entries.flatMap(({ outline }) => outline?.name ?? []);
  const near = byFile ?? suggestion(ref, names);
  throw new SquadError(
    'workflow_not_found',
    looksLikePath ? `${path} does not exist.` : `There is no workflow called ${shown(ref)}.`,
    `${near ? `Did you mean ${near}? ` : ''}See ${stepTo('workflows.list')}.`,
  );
}

/**
 * Reads the workflows that a program calls by a fixed name or path, so that they are stored with its run. One that
 * cannot be read is left out, and is refused if the call is ever made.
 */
export async function childrenOf(engine: Host, asker: Asker, { code }: Program): Promise<Map<string, Program>> {
  const refs = new Set([...code.matchAll(CHILD_CALL)].map(([, , ref = '']) => ref));
  const children = new Map<string, Program>();
  for (const ref of [...refs].slice(0, MAX_CHILDREN)) {
    const found = await findWorkflow(engine, asker, ref).catch(() => undefined);
    if (found) children.set(ref, found.program);
  }
  return children;
}

async function readEntries({ home, ports }: Host, { cwd, env }: Asker): Promise<Entry[]> {
  const folders = {
    bundled: [bundledFolder()],
    user: [join(claudeFolder(env), 'workflows'), home.path('workflows')],
    project: projectFolders(cwd, env, ['.claude/workflows', '.squad/workflows']),
  };
  const files = WORKFLOW_SOURCES.flatMap((source) =>
    folders[source].flatMap(filesIn).map((path) => ({ path, source })),
  );
  const entries = files.map(async (file): Promise<Entry[]> => {
    try {
      const { outline } = await readWorkflowFile(ports.workflows, file.path);
      return outline ? [{ ...file, outline, names: [outline.name.toLowerCase()] }] : [];
    } catch (problem) {
      if (!(problem instanceof SquadError) || problem.code === 'adapter_unavailable') throw problem;
      return [{ ...file, problem, names: claimsOf(file.path) }];
    }
  });
  return (await Promise.all(entries)).flat();
}

function filesIn(folder: string): string[] {
  const isA = (path: string, kind: 'isFile' | 'isDirectory') => existsSync(path) && statSync(path)[kind]();
  if (!isA(folder, 'isDirectory')) return [];
  const names = readdirSync(folder).filter((name) => WORKFLOW_FILE.test(name) && !name.startsWith('.'));
  return names
    .sort()
    .slice(0, MAX_FOLDER_FILES)
    .map((name) => join(folder, name))
    .filter((path) => isA(path, 'isFile'));
}

/** The names that a broken file keeps, so that a typo in it never lets another workflow run in its place. */
function claimsOf(path: string): string[] {
  try {
    const [, , written] = /\bname\s*:\s*(['"`])(.+?)\1/.exec(readBytes(path, 10_000).toString()) ?? [];
    return [written?.toLowerCase() ?? stemOf(path)];
  } catch {
    return [stemOf(path)];
  }
}

const stemOf = (path: string) => basename(path).toLowerCase().split('.')[0] ?? '';
