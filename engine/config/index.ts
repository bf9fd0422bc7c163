/** The config, trust, agent files, the CLIs that can be used, and the environments that they get. */
export type { Agent } from './agents/agent.ts';
export {
  type AgentScope,
  type Agents,
  agentScope,
  describeAgent,
  type FoundAgent,
  knowsAgent,
  loadAgents,
  namedAgent,
  summarizeAgent,
} from './agents/catalog.ts';
export { claudeFolder, projectFolders } from './agents/files.ts';
export { allowedDepth, CLAUDE_MODEL, likelyClis, profileLevelOf } from './agents/fit.ts';
export { pluginAgent } from './agents/plugins.ts';
export { canWrite } from './agents/tools.ts';
export { distrustOf } from './cli-settings.ts';
export { appendToLedger, type LedgerSettings } from './context/ledger.ts';
export {
  type ContextLevel,
  type ContextReading,
  contextLevelOf,
  REPORT_PREFIX,
  reportLine,
  sizeText,
} from './context/level.ts';
export { type ContextSettings, loadContextSettings, type Thresholds, thresholdsFor } from './context/settings.ts';
export { fingerprintOf, namesThatDiffer } from './environments/differences.ts';
export {
  copyEnvironment,
  fingerprintOfKept,
  forgetEnvironment,
  hasHostEnvironment,
  type KeptEnvironment,
  readCallerEnvironment,
  readCliEnvironment,
  readEnvironment,
  readKept,
  readSetAside,
  removeSubagentFiles,
  replaceEnvironment,
  saveEnvironment,
  saveHostEnvironment,
  setEnvironmentAside,
  unconfirmedEnvironments,
  variablesFor,
  variablesOf,
  withQuoted,
} from './environments/files.ts';
export {
  desktopProgram,
  learnDesktop,
  receiverEnvironment,
  receiversOf,
  saveNotifyEnvironment,
  secretFault,
} from './environments/notify.ts';
export { findProjectFile } from './files.ts';
export { loadConfig, loadHomeConfig } from './load.ts';
export { cliHints, HINTS_VERSION, MODEL_HINTS } from './models/hints.ts';
export { type RoutingProfiles, routingOf } from './models/routing.ts';
export { claimNotice, claudeAgentId, mirrorFile, sweepClaims, untoldNotices } from './notice-files.ts';
export { NOTIFY_EVENTS, type NotifyEvent, type Receiver, receiversIn } from './receivers.ts';
export { type Config, configSchema } from './schema.ts';
export { chooseSetup, fallbackSetups } from './setup/choose.ts';
export {
  allowsCommands,
  ceilingOf,
  checkCliInstalled,
  defaultClis,
  environmentFor,
  environmentForCli,
  environmentForListing,
  firstUsableCli,
  type Inspector,
  isInstalled,
  isUsable,
  knownClis,
  namedCli,
  setupOf,
} from './setup/clis.ts';
export { keptFor, keptForAnyCli, keptForHost, keptForRun, withheldNotices } from './setup/providers.ts';
export { cliOf, type Setup } from './setup/setup.ts';
export { revokeTrust, trustProject } from './trust.ts';
export { readWebRecord, removeWebRecord, type WebRecord, webPort, writeWebRecord } from './web-record.ts';
