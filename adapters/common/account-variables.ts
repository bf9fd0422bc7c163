/** The variables that choose an account under a CLI whose providers, and so whose variables, Squad cannot list. */
export const ANY_PROVIDERS_ACCOUNT = [
  'HOME',
  '*_KEY',
  '*_AUTH_TOKEN',
  '*_OAUTH_TOKEN',
  '*_BASE_URL',
  'AZURE_*RESOURCE_NAME',
  'AWS_PROFILE',
  'AWS_REGION',
  'AWS_ACCESS_KEY_ID',
  'AWS_BEARER_TOKEN_BEDROCK',
  'GOOGLE_CLOUD_PROJECT',
  'GOOGLE_APPLICATION_CREDENTIALS',
];
