/** Tells from the name of a variable or a setting whether it holds a secret. */

/** A `likely` word, such as "key", also names much that is no secret, so its value has to be looked at as well. */
export type Secrecy = 'certain' | 'likely';

const CERTAIN =
  /(PASSWORD|PASSWD|PASSPHRASE|SECRET)( |$)|(API|ACCESS|ACCOUNT|PRIVATE|SIGNING|ENCRYPTION|MASTER) ?KEY( |$)|(API|ACCESS|AUTH|BEARER|REFRESH|SESSION) ?TOKEN( |$)|. (PASS|PWD|PW)$|^(BW|OP) SESSION( |$)/;
const LIKELY = /(^| )(KEY|PASS|PAT|AUTH|JWT|COOKIE|CREDS|CREDENTIALS?|WEBHOOK)( |$)|TOKEN( |$)|(API KEYS|SECRETS)$/;

/** A name that ends in one of these says something about a secret, such as where it is kept. */
const ABOUT_A_SECRET =
  / (IDS?|NAME|ARN|USER|USERNAME|EMAIL|URL|URI|ENDPOINT|HOST|PORT|DOMAIN|REGION|PROFILE|FILE|PATH|DIR|SOCK|TYPE|MODE|METHOD|PROVIDER|BACKEND|ALGORITHM|HEADER|PREFIX|FIELD|LABEL|ENV|HELPER|COMMAND|CMD|TTL|MS|SECONDS|TIMEOUT|EXPIRY|EXPIRATION|AT|LIMIT|BUDGET|COUNT|LENGTH|SIZE|VERSION|ENABLED)$/;
/** Whoever knows the address of a webhook can use it, and an access key's id is half of the key. */
const SECRET_ALL_THE_SAME = /(WEBHOOK UR[LI]|ACCESS KEY ID)$/;
const PUBLIC = /(^| )(PUBLIC|PUBLISHABLE)( .*)? (KEY|TOKEN)$/;

/** `apiKey2`, `api-key` and `API_KEY` all become `API KEY`. */
function wordsOf(name: string): string {
  const apart = name.replace(/([a-z\d])([A-Z])/g, '$1 $2').toUpperCase();
  return apart.replace(/[^A-Z]+/g, ' ').trim();
}

export function secrecyOf(name: string): Secrecy | undefined {
  const words = wordsOf(name);
  if (SECRET_ALL_THE_SAME.test(words)) return 'likely';
  if (ABOUT_A_SECRET.test(words) || PUBLIC.test(words)) return undefined;
  if (CERTAIN.test(words)) return 'certain';
  return LIKELY.test(words) ? 'likely' : undefined;
}

/** A value that only turns something on or off is no secret, whatever it is called. */
export function isSwitch(value: string): boolean {
  return /^(true|false|yes|no|on|off|null|none|\d{0,3})$/i.test(value);
}
