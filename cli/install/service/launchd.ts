import { join } from 'node:path';
import { userHome } from '../../../engine/base/index.ts';
import type { InstallStep } from '../targets/target.ts';
import { type Manager, type Service, START } from './manager.ts';

const domain = () => `gui/${process.getuid?.()}`;
const labelOf = ({ name }: Service) => `local.${name}`;

/** It fails where the agent is not loaded. */
function unload(service: Service): InstallStep {
  return { action: 'run', command: ['launchctl', 'bootout', `${domain()}/${labelOf(service)}`], optional: true };
}

export const launchd: Manager = {
  program: 'launchctl',
  file: (service, env) => join(userHome(env), 'Library/LaunchAgents', `${labelOf(service)}.plist`),
  install: (service, path) => [
    { action: 'write', path, content: propertyList(service) },
    unload(service),
    { action: 'run', command: ['launchctl', 'bootstrap', domain(), path] },
  ],
  uninstall: (service, path) => [unload(service), { action: 'remove', path }],
};

/** The command ends once the stack runs. KeepAlive repeats it only if it failed, as when Redis is not reachable yet. */
function propertyList(service: Service): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(labelOf(service))}
  <key>ProgramArguments</key>
  <array>
    ${[...service.squad, ...START].map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict><key>SQUAD_HOME</key>${string(service.home.root)}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key>
  <dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>30</integer>
  <key>AbandonProcessGroup</key><true/>
  <key>StandardErrorPath</key>${string(service.home.path('logs', 'service.log'))}
</dict>
</plist>
`;
}

function string(text: string): string {
  return `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;
}
