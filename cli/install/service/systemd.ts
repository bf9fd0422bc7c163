import { join } from 'node:path';
import { userHome } from '../../../engine/base/index.ts';
import { type Manager, type Service, START } from './manager.ts';

const systemctl = (...words: string[]) => ({ action: 'run' as const, command: ['systemctl', '--user', ...words] });

export const systemd: Manager = {
  program: 'systemctl',
  file: ({ name }, env) =>
    join(env.XDG_CONFIG_HOME || join(userHome(env), '.config'), 'systemd/user', `${name}.service`),
  install: (service, path) => [
    { action: 'write', path, content: unit(service) },
    systemctl('daemon-reload'),
    systemctl('enable', '--now', `${service.name}.service`),
  ],
  uninstall: ({ name }, path) => [
    systemctl('disable', `${name}.service`),
    { action: 'remove', path },
    systemctl('daemon-reload'),
  ],
  advice: 'It stops when you log out. To keep it running, and to start it at boot: loginctl enable-linger',
};

function unit({ home, squad }: Service): string {
  // Through env, because systemd refuses some characters in a program's own path. `$$` is a literal dollar sign.
  const command = (...args: string[]) =>
    ['/usr/bin/env', ...[...squad, ...args].map((word) => quoted(word).replace(/\$/g, '$$$$'))].join(' ');
  return `[Unit]
Description=Squad

[Service]
Type=oneshot
RemainAfterExit=yes
Environment=${quoted(`SQUAD_HOME=${home.root}`)}
ExecStart=${command(...START)}
ExecStop=${command('down')}
# A Redis elsewhere may not be reachable yet.
Restart=on-failure
RestartSec=30

[Install]
WantedBy=default.target
`;
}

/** systemd reads JSON's escapes. */
function quoted(word: string): string {
  return JSON.stringify(word).replaceAll('%', '%%');
}
