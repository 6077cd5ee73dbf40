import type { Command } from 'commander';
import { serveGate } from '../../webhook/serve.js';
import { examples } from '../session/flags.js';
import type { Invocation } from '../session/invocation.js';

export function addGate(program: Command, { product, env }: Invocation): void {
  program
    .command('gate')
    .summary('run the webhook that gates pods and nodes')
    .description(
      'Run the admission webhook that gates new pods and nodes, for a cluster without MutatingAdmissionPolicy. ' +
        'It never refuses anything. Settings come from the environment.',
    )
    .addHelpText(
      'after',
      examples(
        ['sluice gate', 'Serve on port 10250, with a certificate of its own'],
        [
          'GATE_CERTIFICATE=external PORT=8443 sluice gate',
          'Serve the certificate that others put in Secret sluice-gate',
        ],
      ),
    )
    .action(() => serveGate(product.functions, env));
}
