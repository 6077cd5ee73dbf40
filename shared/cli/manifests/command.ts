import type { Command } from 'commander';
import { writeOutside } from '../../manifests/outside.js';
import { examples } from '../session/flags.js';
import { UsageError, type Invocation } from '../session/invocation.js';

export function addManifests(program: Command, { product, out }: Invocation): void {
  program
    .command('manifests')
    .summary('write the manifests for functions of your own')
    .description(
      'Write a kustomize component for each function of your own: its roles, its watches, and the setting that ' +
        'enables it. DIR/kustomization.yaml puts them over the base, and keeps whatever you add to it.',
    )
    .argument('<DIR>', 'the folder to write to')
    .addHelpText('after', examples(['node sluice.js manifests deploy', 'Then: kubectl apply -k deploy']))
    .action((folder: string) => {
      if (product.mistakes.length) throw new Error('nothing was written');
      if (!product.outside.length) {
        throw new UsageError(
          'there is no function of your own: run this from a script that calls main([yourFunction]), as in ' +
            'docs/new-function.md. The built-in functions have their manifests in eventing/',
        );
      }
      const builtIn = product.functions.filter((definition) => !product.outside.includes(definition));
      for (const file of writeOutside(folder, product.outside, builtIn)) out.line(file);
    });
}
