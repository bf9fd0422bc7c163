/** Recognises files by name: those that say what a project installs, and those that tools generate. */
import picomatch from 'picomatch';

const LOCK_FILES = [
  '{package-lock,npm-shrinkwrap,packages.lock}.json',
  '{pnpm-lock.yaml,bun.lockb,go.sum,go.work.sum,gradle.lockfile,.terraform.lock.hcl,conda-lock.yml,stack.yaml.lock}',
  '{yarn,bun,deno,composer,Gemfile,gems,mix,rebar,Cargo,poetry,uv,pdm,pixi,Pipfile,pubspec,Podfile}.lock',
  '{flake,devbox,renv,conan,paket,shard,Chart,Gopkg,MODULE.bazel,requirements*}.lock',
  '{pylock*.toml,{Package,Cartfile}.resolved,cabal.project.freeze,Manifest.toml,cpanfile.snapshot}',
];

const MANIFESTS = [
  '{package.json,pnpm-workspace.yaml,.yarnrc.yml,deno.json,deno.jsonc,composer.json}',
  '{Gemfile,gems.rb,*.gemspec,mix.exs,rebar.config,gleam.toml,cpanfile,shard.yml,DESCRIPTION,Project.toml}',
  '{pyproject.toml,setup.py,setup.cfg,Pipfile,pixi.toml,environment.yml,environment.yaml}',
  '{requirements,*-requirements,*_requirements,requirements[-_.]*,constraints}.{txt,in}',
  'requirements/*.{txt,in}',
  '{Cargo.toml,go.mod,go.work,build.zig.zon,vcpkg.json,conanfile.txt,conanfile.py,MODULE.bazel,flake.nix}',
  '{pom.xml,{build,settings}.gradle,{build,settings}.gradle.kts,libs.versions.toml,build.sbt,deps.edn,project.clj}',
  '{*.csproj,*.fsproj,*.vbproj,Directory.Packages.props,packages.config,paket.dependencies}',
  '{pubspec.yaml,Package.swift,Podfile,Cartfile,*.cabal,stack.yaml,package.yaml,*.opam,.gitmodules}',
];

const GENERATED = [
  '*.{min.js,min.css,map,snap,pb.go,g.dart}',
  '{*_pb2.py,*.generated.*,*_generated.*}',
  '{dist,vendor,node_modules,generated,__generated__}/**',
];

/** Dependencies, build output and caches. A command makes them again. */
const DISPOSABLE = [
  '{node_modules,bower_components,.yarn,.pnpm-store,vendor,.bundle,deps,Pods,.terraform}{,/**}',
  '{.venv,venv,.tox,.nox,.eggs,*.egg-info,__pycache__,.hypothesis,htmlcov}{,/**}',
  '{dist,build,_build,.build,target,obj,zig-out,DerivedData,cmake-build-*,bazel-*,coverage,.nyc_output}{,/**}',
  '{.next,.nuxt,.svelte-kit,.turbo,.vite,.angular,.gradle,.dart_tool,.stack-work,.cache,.*[-_]cache}{,/**}',
  'bin/{Debug,Release}{,/**}',
  '.husky/_{,/**}',
  // opencode installs its plugins' library in any project that has this folder.
  '.opencode/{.gitignore,package.json,package-lock.json,bun.lock}',
  '{*.pyc,*.o,*.a,*.so,*.dylib,*.class,*.tsbuildinfo,.eslintcache,.coverage,.pnp.*,.DS_Store}',
];

function anywhere(patterns: string[]): (path: string) => boolean {
  let matches: picomatch.Matcher | undefined;
  return (path) => {
    matches ??= picomatch(
      patterns.map((pattern) => `**/${pattern}`),
      { dot: true },
    );
    return matches(path.replace(/\/$/, ''));
  };
}

export const isLockFile = anywhere(LOCK_FILES);
export const isGenerated = anywhere([...LOCK_FILES, ...GENERATED]);
const hasDisposableName = anywhere(DISPOSABLE);
/** Matches source folders that have a build folder's name, which `.gitignore` rules catch by accident. */
const AMONG_SOURCES = /(^|\/)src\/(build|deps|vendor|target|coverage)(\/|$)/;
export const isDisposable = (path: string) => hasDisposableName(path.replace(AMONG_SOURCES, '$1src$3'));
const isManifest = anywhere([...LOCK_FILES, ...MANIFESTS]);

/** Whether a change to these paths leaves what `worktree.setup` installed out of date. */
export function outdatesSetup(changed: string[]): boolean {
  return changed.some(isManifest);
}
