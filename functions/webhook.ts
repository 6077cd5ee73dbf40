// `sluice gate` as a bundle of its own. It is always on, so it loads neither the commands nor the server.
import { serveGate } from '../shared/webhook/serve.js';
import { functions } from './list.js';

serveGate(functions, process.env).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(`error: ${(error as Error).message}`);
    process.exit(1);
  },
);
