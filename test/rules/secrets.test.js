// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are texts of other programs.
import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { hideSecrets, OutputTail } from '../../adapters/secrets/hide.ts';
import { fitToKeep } from '../../workers/keeper/secrets.ts';

const RANDOM = 'q7Zp2Lx9Vb4Nc8Rt1Ky6';

/** In each text, the part between « and » is the secret. */
test.for([
  'PAYMENT_API_KEY=«dummy-file-secret-4711»',
  'PORT=3000\nexport DB_PASSWORD=«hunter2»\nDEBUG=1',
  'PGPASSWORD=«p@ss;w(rd» psql -h db',
  'SECRET_KEY_BASE="«two words»" # mine',
  "GITHUB_TOKEN='«dummydummy»'",
  '     3\tSTRIPE_KEY=«dummy-value»',
  '-DB_PASS=«old-one»\n+DB_PASS=«new-one»',
  '.env:2:MYSQL_PWD=«123456»',
  'API_KEY=«abcdef»&&./deploy.sh',
  'SLACK_WEBHOOK_URL=«https://hooks.example/T0/B0/abc»',
  'db:\n  user: me\n  password: «correcthorse»\n  port: 5432',
  'client_secret: «dummy-4711» # staging',
  'NPM_TOKEN: «dummy-4711»',
  'password: |\n  «first\n  second»\nuser: me',
  '- name: DB_PASSWORD\n  value: «hunter2»',
  '{"apiKey":"«dummy»","user":"me"}',
  '{ "password": "«a\\"b-c»" }',
  '{"output":"{\\"access_token\\": \\"«dummy-4711»\\"}"}',
  '{"output":"A=1\\nAPI_TOKEN=«dummy-4711»\\nB=2"}',
  `{"token": "«${RANDOM}»"}`,
  `aws_secret_access_key = «${RANDOM}/abc»`,
  `//registry.example/:_authToken=«${RANDOM}»`,
  'mysql --password=«letmein» shop',
  'Server=db;Password=«dummy-4711»;Database=shop',
  `GET /v1/models?api_key=«${RANDOM}»&page=2`,
  'postgres://me:«pw»@db.example/shop',
  "fatal: unable to access 'https://me:«p@ss»@git.example/a.git/'",
  'redis://:«dummy»@localhost:6379',
  `curl -H "Authorization: Bearer «${RANDOM}»" localhost`,
  `pushed with «ghp_${RANDOM}».`,
])('hides the secret in %j', (marked) => {
  const hidden = marked.replace(/«[^»]*»/g, '[hidden]');
  expect(hideSecrets(marked.replace(/[«»]/g, ''), {})).toBe(hidden);
  expect(hideSecrets(hidden, {})).toBe(hidden);
});

test.for([
  'const API_KEY = process.env.API_KEY;',
  'API_KEY=os.environ["API_KEY"]',
  "SECRET_KEY=get_secret('django')",
  'API_KEY=$OTHER_KEY TOKEN=$(cat token) npm test',
  'API_KEY=\nDB_PASSWORD=<your password>',
  'token: ${{ secrets.GITHUB_TOKEN }}',
  'interface Login {\n  password: string\n  apiKey?: string;\n  secret: Buffer\n}',
  'connect({ password: password2, apiKey: config.apiKey, secret: input })',
  'password = getpass()\nsecret = value\nself.password = password',
  'const token = lexer.next();',
  'if (password === confirmation || secret == other) return;',
  "const STORAGE_KEY = 'todo-items';",
  '{"key": "user_name", "sort_key": "created_at", "max_tokens": 4096}',
  '{"password": "Enter your password", "secret": "string"}',
  '"registry-auth-token": "^5.0.2",',
  "const PASSWORD_FIELD = 'login-pw', fields = { password: 'password' };",
  'Error: invalid password: try again later',
  'SyntaxError: Unexpected token: identifier',
  '# pass: 12\n--- PASS: TestLogin2 (0.00s)',
  'PWD=/home/me/work\nSSH_KEY=/home/me/.ssh/id_rsa\nUSE_API_KEY=true\nMAX_THINKING_TOKENS=32000',
  'src/secret.ts:12:5: error\ntest/password.js:100',
  'http://localhost:3000/users/@me and ssh://git@host:22/a.git',
  'postgres://me:${PASSWORD}@db/shop',
  "const BEGIN = '-----BEGIN PRIVATE KEY-----';\nconst END = '-----END PRIVATE KEY-----';",
  '\x1b[32mpassed\x1b[0m',
])('leaves %j as it is', (text) => {
  expect(hideSecrets(text, {})).toBe(text);
});

const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
const pemLines = pem.trim().split('\n');

test.for([
  ['whole', pem],
  ['as JSON', JSON.stringify({ private_key: pem })],
  ['with line numbers', pemLines.map((line, index) => `${index + 1}\t${line}`).join('\n')],
  ['from its start', pemLines.slice(0, 3).join('\n')],
  ['up to its end', pemLines.slice(2).join('\n')],
])('hides a private key that is printed %s', ([, text]) => {
  const hidden = hideSecrets(`before:\n${text}\nand after.`, {});
  expect(pemLines.slice(1, -1).filter((line) => hidden.includes(line))).toEqual([]);
  expect(hidden).toMatch(/^before:\n.*\[hidden\].*\nand after\.$/s);
});

test.for([
  [{ MY_TOKEN: 'dummy-4711' }, 'got dummy-4711.', 'got [$MY_TOKEN].'],
  [{ MY_TOKEN: 'dummy-4711' }, 'MY_TOKEN=dummy-4711', 'MY_TOKEN=[$MY_TOKEN]'],
  [{ MY_TOKEN: 'dummy-4711' }, '\x1b[31mdummy\x1b[0m-4711', '[$MY_TOKEN]'],
  [{ MY_SECRET: 'dummy"4711' }, '["dummy\\"4711"]', '["[$MY_SECRET]"]'],
  [{ DB: 'postgres://me:dummy-4711@db' }, 'bad login dummy-4711', 'bad login [$DB]'],
  [{ KEYMAP: 'us-dvorak', SSH_KEY: '/home/me/key' }, 'us-dvorak /home/me/key', 'us-dvorak /home/me/key'],
])('with the variables %j, %j becomes %j', ([env, text, hidden]) => {
  expect(hideSecrets(text, env)).toBe(hidden);
});

const LONG = `dummy${'Qz'.repeat(15_000)}`;
const env = { LONG_TOKEN: LONG };

test.for([
  { type: 'notice', text: LONG },
  { type: 'tool_start', summary: LONG },
  { type: 'tool_end', output: LONG },
  { type: 'ask', questions: [{ kind: 'permission', question: LONG }] },
  { type: 'ask', questions: [{ kind: 'terminal', question: LONG }] },
  { type: 'ended', outcome: { end: 'failed', failure: { message: LONG } } },
  { type: 'ended', outcome: { end: 'broken', message: LONG } },
])('an event of the type $type loses its secret before it is cut', (event) => {
  expect(JSON.stringify(fitToKeep(event, env))).toBe(JSON.stringify(event).replace(LONG, '[$LONG_TOKEN]'));
});

test("a tool's output is cut to size, and what the model says is left alone", () => {
  expect(fitToKeep({ type: 'tool_end', output: 'a '.repeat(5000) }, env).output).toHaveLength(2000);
  expect(fitToKeep({ type: 'text', text: LONG }, env).text).toBe(LONG);
});

test.for([1, 3, 4, 5, 9, 20])('the end of an output with %i long secrets holds no piece of one', (count) => {
  const tail = new OutputTail(4000, env);
  for (const piece of `${`${LONG}\n`.repeat(count)}the end`.match(/.{1,777}/gs)) tail.add(piece);
  expect(tail.text).not.toContain('Qz');
  expect(tail.text).toMatch(/the end$/);
});
