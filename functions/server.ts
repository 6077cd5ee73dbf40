// What `kube-sluice/server` exports.
import { join } from '../shared/runtime/outside.js';
import { runServer } from '../shared/runtime/serve.js';
import type { FunctionDefinition } from '../shared/sdk/contract.js';
import { functions } from './list.js';

/** Runs the built-in functions and your own until SIGTERM. Settings come from the environment. */
export function serve(own: FunctionDefinition[] = []): void {
  // Host names resolve on this pool. With Node's four threads, two slow names would stop all others.
  process.env.UV_THREADPOOL_SIZE ??= '16';
  runServer(join(functions, own));
}
