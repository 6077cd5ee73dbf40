import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { pod, podSpec, workload, ownedBy } from '../../../functions/pod-placement/cli/arch/arch.fixtures.js';
import { nodeOf } from '../../actors/placement.js';
import { PROJECT } from '../../sandbox/workspace.js';
import type { Scene } from '../scene.js';

export default {
  title: 'sluice arch: what can run on arm64, before anything is installed',
  async play({ sandbox: { cluster, registry, workspace }, say }) {
    const namespace = await cluster.createNamespace('store');
    await Promise.all(['amd64', 'arm64'].map((arch) => cluster.create(nodeOf(`${arch}-node`, arch))));
    const web = await registry.push('web:1', 'amd64', 'arm64');
    const agent = await registry.push('agent:1', 'amd64');
    const run = (name: string, owner: string, cpus: Record<string, number>, nodeName = 'amd64-node') =>
      cluster.create(pod(name, podSpec(cpus, { nodeName }), { namespace, ...ownedBy('StatefulSet', owner) }));
    await Promise.all([
      run('front-0', 'front', { [web]: 2 }),
      run('cart-0', 'cart', { [web]: 2.5, [agent]: 0.5 }),
      run('cart-1', 'cart', { [web]: 2.5, [agent]: 0.5 }, 'arm64-node'),
      cluster.create(workload('CronJob', 'report', podSpec({ [web]: 1 }), {}, { namespace })),
    ]);
    say('The web image is built for amd64 and arm64. The agent, a sidecar of cart, is built for amd64 only.');

    const env = {
      KUBECONFIG: cluster.kubeconfig,
      REGISTRY_ALLOW_LOOPBACK: 'true',
      REGISTRY_INSECURE: registry.host,
      DOCKER_CONFIG: workspace.path('none'),
    };
    const show = async (line: string) => {
      const child = spawn(process.execPath, ['dist/cli.cjs', ...line.split(' ')], { env, cwd: PROJECT });
      const [out, err, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
      say(`$ sluice ${line}\n\n${(out + err).replace(/^(?=.)/gm, '      ')}`);
      return { code, out };
    };
    const before = await show(`arch -n ${namespace} --require amd64,arm64`);
    assert.equal(before.code, 1);
    assert.match(before.out, /2 of 3 workloads can run, with 2 of 8 requested CPUs[^]*store\/cart-1 +arm64-node/);

    await registry.push('agent:1', 'amd64', 'arm64');
    say('The agent is built for arm64 too.');
    assert.match((await show(`arch -n ${namespace}`)).out, /3 of 3 workloads can run/);
  },
} satisfies Scene;
