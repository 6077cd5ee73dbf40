// Plays the Job of a safety net's CronJob: its arguments, with its account.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { NAMES } from '../../shared/kube/install.js';
import { ref } from '../sandbox/cluster.js';
import { NAMESPACE, type Sandbox } from '../sandbox/sandbox.js';
import { PROJECT } from '../sandbox/workspace.js';

export const SAFETY_NETS = [NAMES.safetyNet, NAMES.nodeSafetyNet];

/** Resolves to what it printed. `replaced` maps an argument to the one that takes its place. */
export async function runSafetyNet({ cluster, plane }: Sandbox, name: string, replaced = {}): Promise<string> {
  const { spec } = await cluster.get(ref({ apiVersion: 'batch/v1', kind: 'CronJob' }, name, NAMESPACE));
  const { serviceAccountName, containers } = spec.jobTemplate.spec.template.spec;
  const args = containers[0].args.map((arg: string) => replaced[arg] ?? arg);
  const env = { KUBECONFIG: await plane.kubeconfigOfAccount(NAMESPACE, serviceAccountName), POD_NAMESPACE: NAMESPACE };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['dist/cli.cjs', ...args], {
    cwd: PROJECT,
    env,
  });
  return stdout + stderr;
}
