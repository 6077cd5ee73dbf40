// Finds the programs that the sandbox and the tests run, and installs those that are missing.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** Each program's conda-forge package. */
const PACKAGES = {
  etcd: 'etcd',
  'kube-apiserver': 'kubernetes-server=1.34',
  'kube-scheduler': 'kubernetes-server=1.34',
  'kube-controller-manager': 'kubernetes-server=1.34',
  helm: 'kubernetes-helm',
  kubectl: 'kubernetes-client=1.34',
  'redis-server': 'redis-server',
  crane: 'crane',
  shellcheck: 'shellcheck',
};

export type Tool = keyof typeof PACKAGES;

export const SANDBOX_TOOLS: Tool[] = ['etcd', 'kube-apiserver', 'kube-scheduler', 'kubectl', 'redis-server', 'crane'];
export const ALL_TOOLS = Object.keys(PACKAGES) as Tool[];

export const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'sluice');

function lookUp(name: string): string | undefined {
  const { SLUICE_BIN, KUBEBUILDER_ASSETS, PATH = '' } = process.env;
  return [SLUICE_BIN, KUBEBUILDER_ASSETS, ...PATH.split(path.delimiter), path.join(CACHE, 'bin')]
    .flatMap((folder) => (folder ? path.join(folder, name) : []))
    .find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export const missingTools = (tools: Tool[]): Tool[] => tools.filter((tool) => !lookUp(tool));

export function findTool(tool: Tool): string {
  const found = lookUp(tool);
  if (!found) throw new Error(`${tool} is not installed. To install it: ${installLine([tool])}`);
  return found;
}

function installArguments(tools: Tool[]): string[] {
  const verb = existsSync(path.join(CACHE, 'conda-meta')) ? 'install' : 'create';
  const packages = new Set(tools.map((tool) => PACKAGES[tool]));
  return [verb, '-y', '-p', CACHE, '--override-channels', '-c', 'conda-forge', ...packages];
}

export const installLine = (tools: Tool[]): string => ['micromamba', ...installArguments(tools)].join(' ');

/** Installs what is missing, if there is an installer. Returns what is still missing. */
export function installTools(tools: Tool[]): Tool[] {
  const missing = missingTools(tools);
  const installer = ['micromamba', 'mamba', 'conda'].map(lookUp).find(Boolean);
  if (!missing.length || !installer) return missing;
  console.error(`Installing ${missing.join(', ')} from conda-forge into ${CACHE} (once).`);
  spawnSync(installer, installArguments(missing), { stdio: ['ignore', process.stderr, process.stderr] });
  return missingTools(tools);
}

/** For commands that have no use without the sandbox. */
export function requireSandboxTools(): void {
  const missing = installTools(SANDBOX_TOOLS);
  if (!missing.length) return;
  console.error(`The sandbox needs ${missing.join(', ')}. To install: ${installLine(missing)}`);
  process.exit(1);
}
