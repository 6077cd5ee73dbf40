import type { Command } from 'commander';
import { runServer } from '../../runtime/serve.js';
import { examples } from '../session/flags.js';
import type { Invocation } from '../session/invocation.js';

export function addServe(program: Command, { product, env }: Invocation): void {
  program
    .command('serve')
    .summary('run the functions')
    .description('Run the functions, as the Knative Service does. Settings come from the environment.')
    .addHelpText(
      'after',
      examples(
        ['REDIS_URL=redis://localhost DRY_RUN=true sluice serve', 'Log what would be written, and write nothing'],
        ['REDIS_URL=redis://localhost FUNCTIONS=update-taint PORT=9090 sluice serve', 'Run one function'],
      ),
    )
    // The server ends the process itself, once it has handed its timers over.
    .action(() => new Promise<never>(() => runServer(product, env)));
}
