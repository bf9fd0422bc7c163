/** The variables that the services behind the CLIs are signed in to with. A `*` matches any run of characters. */
import { basename } from 'node:path';

/** Programs that start a CLI, and whose own tokens are for something else. */
const LAUNCHERS = ['NODE', 'NPM', 'PNPM', 'YARN', 'BUN', 'DENO', 'UV', 'PIP', 'DOCKER', 'SSH', 'GH', 'AWS'];

export const BEDROCK = ['AWS_*'];

export const VERTEX = ['GOOGLE_APPLICATION_CREDENTIALS', 'GOOGLE_CLOUD_*', 'GOOGLE_VERTEX_*', 'CLOUDSDK_*'];

/** The model services' keys, and what Microsoft's sign-in library reads. Keys to storage or DevOps are not among them. */
export const AZURE = [
  ...['AZURE_OPENAI_*', 'AZURE_API_*', 'AZURE_COGNITIVE_SERVICES_*', 'AZURE_RESOURCE_NAME'],
  ...['AZURE_CLIENT_*', 'AZURE_TENANT_ID', 'AZURE_ADDITIONALLY_ALLOWED_TENANTS', 'AZURE_*AUTHORITY_*'],
  ...['AZURE_FEDERATED_TOKEN_FILE', 'AZURE_TOKEN_CREDENTIALS', 'AZURE_USERNAME', 'AZURE_PASSWORD', 'AZURE_CONFIG_DIR'],
];

/** The keys of the well-known model services, for a CLI that may use any of them. */
export const MODEL_KEYS = [
  ...['ANTHROPIC', 'OPENAI', 'GEMINI', 'GOOGLE', 'GOOGLE_GENERATIVE_AI', 'OPENROUTER', 'AI_GATEWAY', 'OPENCODE']
    .concat(['XAI', 'GROQ', 'MISTRAL', 'DEEPSEEK', 'MOONSHOT', 'KIMI', 'DASHSCOPE', 'MINIMAX', 'ZAI', 'ZHIPU'])
    .concat(['CEREBRAS', 'COHERE', 'DEEPINFRA', 'FIREWORKS', 'NVIDIA', 'OLLAMA', 'PERPLEXITY', 'TOGETHER', 'LLM'])
    .map((service) => `${service}_API_KEY`),
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_OAUTH_TOKEN',
];

/** The variables of the cloud that a provider's id, package or protocol is named after, if it is. */
export function cloudVariables(name = ''): string[] {
  if (/bedrock/i.test(name)) return BEDROCK;
  if (/vertex/i.test(name)) return VERTEX;
  return /azure/i.test(name) ? AZURE : [];
}

/** For a provider as opencode and pi name them. Most have one key, which is named after them. */
export function variablesOfProvider(id: string): string[] {
  return [...cloudVariables(id), `${id.toUpperCase().replace(/[^A-Z0-9]+/g, '_')}_API_KEY`];
}

/** For a CLI that has been told no provider and takes any that it finds a key for. It needs a cloud only as a last resort. */
export function variablesOfAnyProvider(env: Record<string, string>): string[] {
  return MODEL_KEYS.some((name) => env[name]) ? MODEL_KEYS : [...BEDROCK, ...VERTEX, ...AZURE];
}

/** For a CLI of the user's own, whose provider Squad cannot know: the models' keys, and those named after the CLI. */
export function variablesOfUnknownCli(name: string, [program = '']: string[]): string[] {
  const stems = [name, basename(program)].map((word) => /^[a-z\d]+/i.exec(word)?.[0].toUpperCase());
  return [...MODEL_KEYS, ...stems.flatMap((stem) => (stem && !LAUNCHERS.includes(stem) ? `${stem}_*` : []))];
}

/** The provider of a model that is written as `provider/model`. */
export function providerOfModel(model: string | undefined): string | undefined {
  return /^([^/]+)\//.exec(model ?? '')?.[1];
}
