// What `kube-sluice/cli` exports.
import { runAndExit } from '../shared/cli/program.js';
import { trustThisMachine } from '../shared/data/authorities.js';
import { join } from '../shared/runtime/outside.js';
import type { FunctionDefinition } from '../shared/sdk/contract.js';
import { product } from './product.js';

/** Runs the `sluice` command on this process's arguments, knowing your own functions too, and ends the process. */
export function main(own: FunctionDefinition[] = []): Promise<void> {
  trustThisMachine();
  return runAndExit({ ...product, ...join(product.functions, own) });
}
