/** Tells a variable that opens something from one that only says where it is, such as a profile or a region. */
import { hideSecretForms } from './forms.ts';
import { MIN_SECRET_CHARS } from './hide.ts';
import { isSwitch, secrecyOf } from './names.ts';

type Variable = [name: string, value: string];

/** Without its proxy no program reaches the network, so that passes with its password. */
const PROXY = /^(https?|all|ftp)_proxy$/i;
/** Shells keep their functions, prompts and history numbers in these. */
const OF_A_SHELL = /^(BASH_FUNC_|PS\d$|STARSHIP_|XDG_SESSION_)/;
/** Git refuses to run with only some of these, so they pass or stay together. */
const GIT_SETTING = /^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)$/;

export function credentialsAmong(variables: Variable[]): Set<string> {
  const ofGit = variables.filter(([name]) => GIT_SETTING.test(name));
  const others = variables.filter(([name]) => !GIT_SETTING.test(name));
  const found = [...others.filter(isCredential), ...(ofGit.some(([, value]) => holdsSecret(value)) ? ofGit : [])];
  return new Set(found.map(([name]) => name));
}

function isCredential([name, value]: Variable): boolean {
  if (PROXY.test(name) || OF_A_SHELL.test(name) || isSwitch(value)) return false;
  return secrecyOf(name) !== undefined || holdsSecret(value) || isLogin(name, value);
}

/** As a URL with a password does. */
function holdsSecret(value: string): boolean {
  return hideSecretForms(value) !== value;
}

/** In a program's output these forms could be code or prose. As a variable's value they are not. */
function isLogin(name: string, value: string): boolean {
  const inConnectionString = /(^|;)\s*(password|pwd)\s*=[^;]/i;
  const inAddress = /^[\w.-]+:[^\s/@]+@[\w(]|^https?:\/\/[\w-]{20,}@/;
  // Bundler keeps a gem server's login under that server's name.
  const isOfBundler = /^BUNDLE_\w+__\w+$/.test(name) && /^[^\s/:]+:[^\s/]+$/.test(value);
  return inConnectionString.test(value) || inAddress.test(value) || isOfBundler;
}

/** The credentials whose values a text holds. Whoever is given that text may repeat them, though the variables were withheld. */
export function credentialsQuotedIn(text: string, env: Record<string, string | undefined>): Record<string, string> {
  const quoted = Object.entries(env).filter(
    (entry): entry is Variable =>
      entry[1] !== undefined && entry[1].length >= MIN_SECRET_CHARS && text.includes(entry[1]),
  );
  const names = credentialsAmong(quoted);
  return Object.fromEntries(quoted.filter(([name]) => names.has(name)));
}
