// The bundle loads some of the Kubernetes client's dependencies only on first use. This makes it use one.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NODE } from '../../shared/kube/kinds.js';
import { ref } from '../sandbox/cluster.js';
import { NAMESPACE } from '../sandbox/sandbox.js';
import { useSandbox } from '../sandbox/vitest.js';

const sandbox = useSandbox({ components: ['update-taint'] });

test("signs in with a token that an auth provider's command prints", async () => {
  const config = JSON.parse(readFileSync(await sandbox.plane.kubeconfigOfAccount(NAMESPACE, 'sluice'), 'utf8'));
  const [user] = config.users;
  const printed = sandbox.workspace.write('token.json', { token: user.user.token, expiry: '2999-01-01T00:00:00Z' });
  const provider = { 'cmd-path': 'cat', 'cmd-args': printed, 'token-key': '{.token}', 'expiry-key': '{.expiry}' };
  user.user = { 'auth-provider': { name: 'gcp', config: provider } };
  sandbox.env.KUBECONFIG = sandbox.workspace.write('provider.kubeconfig', config);

  expect(await sandbox.send(ref(NODE, 'absent'))).toMatchObject([{ reason: 'NodeGone' }]);
});
