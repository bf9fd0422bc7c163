/** The variables that the services behind the CLIs are signed in to with. A `*` matches any run of characters. */

export const BEDROCK = ['AWS_*'];

export const VERTEX = ['GOOGLE_APPLICATION_CREDENTIALS', 'GOOGLE_CLOUD_*', 'GOOGLE_VERTEX_*', 'CLOUDSDK_*'];

/** The model services' keys, and what Microsoft's sign-in library reads. Keys to storage or DevOps are not among them. */
export const AZURE = [
  ...['AZURE_OPENAI_*', 'AZURE_API_*', 'AZURE_COGNITIVE_SERVICES_*', 'AZURE_RESOURCE_NAME'],
  ...['AZURE_CLIENT_*', 'AZURE_TENANT_ID', 'AZURE_ADDITIONALLY_ALLOWED_TENANTS', 'AZURE_*AUTHORITY_*'],
  ...['AZURE_FEDERATED_TOKEN_FILE', 'AZURE_TOKEN_CREDENTIALS', 'AZURE_USERNAME', 'AZURE_PASSWORD', 'AZURE_CONFIG_DIR'],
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
  const hasOwnKey = Object.keys(env).some((name) => name.endsWith('_API_KEY'));
  return hasOwnKey ? [] : [...BEDROCK, ...VERTEX, ...AZURE];
}

/** The provider of a model that is written as `provider/model`. */
export function providerOfModel(model: string | undefined): string | undefined {
  return /^([^/]+)\//.exec(model ?? '')?.[1];
}
