/** Which withheld credentials each CLI gets, for each way in which a user can choose its provider. */
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { withRealDirectories } from '../../adapters/process/locate.ts';
import { Home } from '../../engine/base/home.ts';
import { loadHomeConfig } from '../../engine/config/load.ts';
import { environmentForCli, namedCli } from '../../engine/config/setup/clis.ts';
import { makeScratch } from '../support/scratch.js';

const AWS = ['AWS_SESSION_TOKEN', 'AWS_SECRET_ACCESS_KEY'];
const GOOGLE = ['GOOGLE_APPLICATION_CREDENTIALS', 'CLOUDSDK_AUTH_ACCESS_TOKEN'];
const AZURE = ['AZURE_OPENAI_API_KEY', 'AZURE_CLIENT_SECRET'];
const CREDENTIALS = [...AWS, ...GOOGLE, ...AZURE, 'AZURE_STORAGE_KEY', 'GITHUB_TOKEN', 'NPM_TOKEN'];

function scratch() {
  const made = makeScratch();
  onTestFinished(() => rmSync(made.root, { recursive: true }));
  return made;
}

/** `files` are by their path in the user's home, in which `project` is the working directory and `~` stands for the home. */
function credentialsOf(name, { files = {}, env = {}, entry, deny }) {
  const { home: user } = scratch();
  const home = new Home(join(user, '.squad'));
  const config = { subagents: entry && { [name]: entry }, env: deny && { deny } };
  for (const [path, content] of Object.entries({ ...files, '.squad/config.yml': config })) {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    mkdirSync(dirname(join(user, path)), { recursive: true, mode: 0o700 });
    writeFileSync(join(user, path), text.replaceAll('~', user));
  }
  const caller = { HOME: user, ...Object.fromEntries(CREDENTIALS.map((variable) => [variable, 'x'])), ...env };
  const loaded = loadHomeConfig(home, caller);
  const given = environmentForCli(caller, loaded, namedCli(loaded, name), join(user, 'project'));
  return CREDENTIALS.filter((variable) => variable in given);
}

const bedrock = { CLAUDE_CODE_USE_BEDROCK: '1' };
const claude = (settings) => ({ '.claude/settings.json': settings });
const claudeProject = { 'project/.claude/settings.local.json': { env: bedrock } };
const claudeTrust = { '.claude.json': { projects: { '~/project': { hasTrustDialogAccepted: true } } } };

const codex = (chosen) => ({
  '.codex/config.toml': `model_provider = "${chosen}"
[model_providers.azure]
env_key = "AZURE_OPENAI_API_KEY"
[model_providers.gateway]
env_http_headers = { "X-Token" = "GITHUB_TOKEN" }
`,
});

const opencode = (settings) => ({ '.config/opencode/opencode.jsonc': `// Mine.\n${JSON.stringify(settings)}` });
const opencodeUsed = (...ids) => ({
  '.local/state/opencode/model.json': { recent: ids.map((providerID) => ({ providerID })) },
});
const gateway = { gateway: { options: { apiKey: '{env:GITHUB_TOKEN}' } } };
const opencodeProject = { 'project/opencode.json': { model: 'amazon-bedrock/m' } };

const pi = (defaultProvider) => ({
  '.pi/agent/settings.json': { defaultProvider },
  '.pi/agent/models.json': { providers: { gateway: { apiKey: '$GITHUB_TOKEN', models: [{ id: 'own' }] } } },
});
const piProject = { ...pi('openai'), 'project/.pi/settings.json': { defaultProvider: 'amazon-bedrock' } };

const kimi = {
  '.kimi-code/config.toml': `default_model = "a"
models = { a = { provider = "azure" }, v = { provider = "google" } }
providers = { azure = { type = "openai", api_key_env = "AZURE_OPENAI_API_KEY" }, google = { type = "vertexai" } }
`,
};

const CASES = {
  claude: [
    ['as it comes', {}, []],
    ['with Bedrock in the environment', { env: bedrock }, AWS],
    ['with Vertex in its settings', { files: claude({ env: { CLAUDE_CODE_USE_VERTEX: 1 } }) }, GOOGLE],
    ['with Foundry', { env: { CLAUDE_CODE_USE_FOUNDRY: 'true' } }, AZURE],
    ['switched off in its settings', { env: bedrock, files: claude({ env: { CLAUDE_CODE_USE_BEDROCK: '0' } }) }, []],
    ['in another folder', { env: { CLAUDE_CONFIG_DIR: '../c' }, files: { 'c/settings.json': { env: bedrock } } }, AWS],
    [
      'with settings in a flag',
      { entry: { command: ['claude', '--settings', JSON.stringify({ env: bedrock })] } },
      AWS,
    ],
    ['with a key helper', { files: claude({ apiKeyHelper: 'mint "$GITHUB_TOKEN"' }) }, ['GITHUB_TOKEN']],
    ['in a project that it trusts', { files: { ...claudeProject, ...claudeTrust } }, AWS],
    ['in a project that is only cloned', { files: claudeProject }, []],
    ['with broken settings', { env: bedrock, files: claude('[[') }, AWS],
    ['against env.deny', { env: bedrock, deny: ['aws_secret*'] }, ['AWS_SESSION_TOKEN']],
  ],
  codex: [
    ["beside Claude's switch", { env: bedrock }, []],
    ['with an env_key', { files: codex('azure') }, ['AZURE_OPENAI_API_KEY']],
    ['with a header', { files: codex('gateway') }, ['GITHUB_TOKEN']],
    ['with entries that it does not use', { files: codex('openai') }, []],
    ['on its own Bedrock provider', { files: codex('amazon-bedrock') }, AWS],
    [
      'with an override in its command',
      { files: codex('azure'), entry: { command: ['codex', '-c', 'model_provider=gateway'] } },
      ['GITHUB_TOKEN'],
    ],
  ],
  opencode: [
    ['on another provider', { files: opencode({ model: 'openai/m', provider: gateway }) }, []],
    ['on Bedrock', { files: opencode({ model: 'amazon-bedrock/m' }) }, AWS],
    ['with a model named', { files: opencode({ model: 'azure/m' }), entry: { model: 'google-vertex/m' } }, GOOGLE],
    ['with a small model', { files: opencode({ model: 'openai/m', small_model: 'azure/m' }) }, AZURE],
    ['with an entry of its own', { files: opencode({ model: 'gateway/m', provider: gateway }) }, ['GITHUB_TOKEN']],
    ['on the model last used', { files: opencodeUsed('azure', 'amazon-bedrock') }, AZURE],
    ['with nothing but a cloud to find', {}, [...AWS, ...GOOGLE, ...AZURE]],
    ['with a key to find', { env: { OPENAI_API_KEY: 'x' } }, []],
    [
      "on a project's known provider",
      { files: { ...opencodeProject, ...opencodeUsed('openai', 'amazon-bedrock') } },
      AWS,
    ],
    ["on a project's unknown provider", { files: { ...opencodeProject, ...opencodeUsed('openai') } }, []],
    [
      "with a project's entry",
      { files: { ...opencode({ model: 'gateway/m' }), 'project/opencode.json': { provider: gateway } } },
      [],
    ],
  ],
  pi: [
    ['on another provider', { files: pi('openai') }, []],
    ['on Azure', { files: pi('azure') }, AZURE],
    ['with a model named', { files: pi('azure'), entry: { model: 'amazon-bedrock/m' } }, AWS],
    ['with a model of its own', { files: pi('openai'), entry: { model: 'own' } }, ['GITHUB_TOKEN']],
    ['in a project that it trusts', { files: { ...piProject, '.pi/agent/trust.json': { '~': true } } }, AWS],
    ['in a project that is only cloned', { files: piProject }, []],
  ],
  kimi: [
    ['as it comes', {}, []],
    ['with an api_key_env', { files: kimi }, ['AZURE_OPENAI_API_KEY']],
    ['with a model on Vertex', { files: kimi, entry: { model: 'v' } }, GOOGLE],
  ],
  own: [
    [
      'that is Gemini CLI on Vertex',
      { env: { GOOGLE_GENAI_USE_VERTEXAI: 'true' }, entry: { protocol: 'acp', command: 'gemini --acp' } },
      GOOGLE,
    ],
    [
      'that is another agent',
      { env: { ...bedrock, GOOGLE_GENAI_USE_VERTEXAI: 'true' }, entry: { protocol: 'acp', command: 'agent' } },
      [],
    ],
  ],
};

describe.for(Object.keys(CASES))('%s', (name) => {
  test.for(CASES[name])('%s', ([, setUp, expected]) => {
    expect(credentialsOf(name, setUp)).toEqual(expected);
  });
});

test.for([
  ['link:other', 'link:real:other'],
  ['link:other:real', 'link:real:other:real'],
  ['link:real', 'link:real'],
  ['real:link', 'real:link'],
  ['real/:gone::.', 'real/:gone::.'],
])('the PATH %s is kept as %s', ([given, kept]) => {
  const { root } = scratch();
  for (const name of ['real', 'other']) mkdirSync(join(root, name));
  symlinkSync('real', join(root, 'link'));
  const absolute = (path) => path.replace(/[a-z]+/g, (name) => join(root, name));
  expect(withRealDirectories(absolute(given))).toBe(absolute(kept));
});
