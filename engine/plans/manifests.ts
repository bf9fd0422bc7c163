/** The files that say what a project's setup installs. */
import picomatch from 'picomatch';

const MANIFESTS = [
  ...['*.lock', '*.lockb', '*.lockfile', '*[-.]lock.{json,yaml,yml,hcl}', 'pylock*.toml', 'npm-shrinkwrap.json'],
  ...['package.json', 'pnpm-workspace.yaml', 'deno.json', 'composer.json', 'Gemfile', '*.gemspec', 'mix.exs'],
  ...[
    'pyproject.toml',
    'requirements*.txt',
    'requirements/*.txt',
    'setup.{py,cfg}',
    'Pipfile',
    'environment.{yml,yaml}',
  ],
  ...['Cargo.toml', 'go.{mod,sum}', 'pom.xml', 'build.gradle{,.kts}', '*.csproj', 'pubspec.yaml', '.gitmodules'],
];

/** Whether a merge that changes these paths leaves what `worktree.setup` installed out of date. */
export function outdatesSetup(changed: string[]): boolean {
  const isManifest = picomatch(
    MANIFESTS.map((name) => `**/${name}`),
    { dot: true },
  );
  return changed.some((path) => isManifest(path));
}
