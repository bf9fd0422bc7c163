/** Puts a real, pinned CLI into a scratch environment and points it at the scripted model. */
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectRoot } from './scratch.js';

const INSTALLED = join(projectRoot, 'test/clis/node_modules/.bin');
/** What the CLIs compile or unpack at their first start. Doing that anew in each scratch home would take seconds. */
const SHARED_CACHE = join(projectRoot, '.cache/clis');

/**
 * For each CLI: whether it is a Node script, and its files (by path in the home) and variables for a model's URL.
 * Where a recipe has the models m1 and m2, only m1 takes images.
 */
const RECIPES = {
  opencode: {
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_SHARE: '1',
      OPENCODE_PURE: '1',
      npm_config_offline: 'true',
    }),
    files(url) {
      const model = { limit: { context: 1_000_000, output: 4000 }, reasoning: true, cost: { input: 1, output: 2 } };
      const scripted = {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
        models: { m1: { ...model, modalities: { input: ['text', 'image'], output: ['text'] } }, m2: model },
      };
      // Without the title agent, each request that the model gets belongs to a turn.
      const agent = { title: { disable: true } };
      const config = { model: 'scripted/m1', enabled_providers: ['scripted'], provider: { scripted }, agent };
      return { '.config/opencode/opencode.json': JSON.stringify(config, null, 2) };
    },
  },
  kimi: {
    needsNode: true,
    env: () => ({
      KIMI_DISABLE_TELEMETRY: '1',
      KIMI_CODE_NO_AUTO_UPDATE: '1',
      KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: '0',
      NODE_COMPILE_CACHE: SHARED_CACHE,
    }),
    files(url) {
      const model = (name) => `[models.${name}]
provider = "scripted"
model = "${name}"
max_context_size = 1000000
capabilities = ["thinking", "tool_use"${name === 'm1' ? ', "image_in"' : ''}]
support_efforts = ["low", "high"]
`;
      return {
        '.kimi-code/config.toml': `default_model = "m1"

[providers.scripted]
type = "openai"
base_url = "${url}/v1"
api_key = "dummy"

${model('m1')}
${model('m2')}`,
      };
    },
  },
  pi: {
    needsNode: true,
    env: () => ({ PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1', NODE_COMPILE_CACHE: SHARED_CACHE }),
    files(url) {
      const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 };
      // pi takes only the models that it knows, and one test names a model that looks like a flag.
      const models = ['m1', 'm2', '--version'].map((id) => ({
        id,
        input: id === 'm1' ? ['text', 'image'] : ['text'],
        reasoning: true,
        contextWindow: 1_000_000,
        cost,
      }));
      const scripted = { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: 'dummy', models };
      const settings = { defaultProvider: 'scripted', defaultModel: 'm1', retry: { baseDelayMs: 200 } };
      return {
        '.pi/agent/models.json': JSON.stringify({ providers: { scripted } }),
        '.pi/agent/settings.json': JSON.stringify(settings),
      };
    },
  },
  gemini: {
    needsNode: true,
    env: (url) => ({
      GEMINI_API_KEY: 'dummy',
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_CLI_NO_RELAUNCH: 'true',
      NODE_COMPILE_CACHE: SHARED_CACHE,
    }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        // One test has a word echoed many times over, which it would take for a model in a loop.
        model: { name: 'gemini-2.5-pro', disableLoopDetection: true },
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
      }),
    }),
  },
  qwen: {
    needsNode: true,
    env: () => ({ SCRIPTED_MODEL_KEY: 'dummy', NODE_COMPILE_CACHE: SHARED_CACHE }),
    files(url) {
      const model = (id) => ({
        id,
        envKey: 'SCRIPTED_MODEL_KEY',
        baseUrl: `${url}/v1`,
        generationConfig: { contextWindowSize: 1_000_000, modalities: { image: id === 'm1' } },
      });
      const settings = {
        security: { auth: { selectedType: 'openai' } },
        model: { name: 'm1' },
        modelProviders: { openai: ['m1', 'm2'].map(model) },
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
      };
      return { '.qwen/settings.json': JSON.stringify(settings) };
    },
  },
  copilot: {
    needsNode: true,
    env: (url) => ({
      COPILOT_PKG_CACHE_HOME: SHARED_CACHE,
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '1000000',
      COPILOT_MODEL: 'm1',
    }),
  },
  droid: {
    needsNode: true,
    env: () => ({ FACTORY_API_KEY: 'dummy' }),
    files(url) {
      const model = (name) => ({
        model: name,
        id: `custom:${name}`,
        displayName: name,
        provider: 'generic-chat-completion-api',
        baseUrl: `${url}/v1`,
        apiKey: 'dummy',
        maxContextLimit: 1_000_000,
      });
      const settings = { customModels: ['m1', 'm2'].map(model), sessionDefaultSettings: { model: 'custom:m1' } };
      return { '.factory/settings.json': JSON.stringify(settings) };
    },
  },
  codex: {
    needsNode: true,
    env: () => ({ SCRIPTED_MODEL_KEY: 'dummy' }),
    files: (url) => ({
      '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_MODEL_KEY"
`,
    }),
  },
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
  },
};

/** Adds to `scratch.bin`, `scratch.home` and `scratch.env`, and returns the program's path. */
export function enableCli(scratch, name, modelUrl) {
  const recipe = RECIPES[name];
  if (!recipe) throw new Error(`No recipe for ${name}. Known: ${Object.keys(RECIPES).join(', ')}`);
  // A launcher, since Node 24 on the PATH would also run Squad itself.
  const command = [...(recipe.needsNode ? ['node'] : []), name].map((program) => quote(installed(program)));
  const launcher = join(scratch.bin, name);
  writeFileSync(launcher, `#!/bin/sh\nexec ${command.join(' ')} "$@"\n`, { mode: 0o755 });
  for (const [path, content] of Object.entries(recipe.files?.(modelUrl) ?? {})) {
    const file = join(scratch.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
  Object.assign(scratch.env, recipe.env?.(modelUrl));
  return launcher;
}

export function installed(program) {
  const link = join(INSTALLED, program);
  if (!existsSync(link)) throw new Error(`${program} is not installed in test/clis. Run npm test, which installs it.`);
  return realpathSync(link);
}

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
