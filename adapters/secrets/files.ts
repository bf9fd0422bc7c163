/** Tells a file that holds secrets by its name and its content. */
import { hideSecretForms, holdsKey } from './forms.ts';

/** They exist to hold secrets, so their content is not asked about. */
const FOR_SECRETS = [
  /^\.env([.-].+)?$|\.env$|^\.dev\.vars$/,
  /^(\.netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials|credentials|master\.key|kubeconfig)$/,
  /^\.?(secrets?|credentials?)(\.[\w-]+)?\.(ya?ml|json|toml|ini|txt)$/,
  /^id_(rsa|dsa|ecdsa|ed25519)$|\.(p12|pfx|jks|keystore|kdbx|tfstate|tfstate\.backup)$/,
];
const EXAMPLE = /[._-](example|sample|template|tmpl|dist|defaults?|schema)([._-]|$)/;
/** Here a value under a name such as `password` is a secret. In source code it is as likely to be a test's. */
const SETTINGS = /^\.[^.]+$|\.(ya?ml|json|toml|ini|cfg|conf|properties|tfvars|txt)$/;

/** `content` gives nothing for a file that is too large to be of either kind. */
export function holdsSecrets(name: string, content: () => string): boolean {
  const plain = name.toLowerCase();
  if (EXAMPLE.test(plain)) return holdsKey(content());
  if (FOR_SECRETS.some((pattern) => pattern.test(plain))) return true;
  const text = content();
  return SETTINGS.test(plain) ? hideSecretForms(text) !== text : holdsKey(text);
}
