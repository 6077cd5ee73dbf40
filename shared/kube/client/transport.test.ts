import { once } from 'node:events';
import http from 'node:http';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Transport } from './transport.js';

/** Starts a call whose time limit is 10 s on a clock that the test moves. */
async function calling() {
  const server = http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  let received = 0;
  const agent = new http.Agent();
  const config = {
    getCurrentCluster: () => ({ server: `http://127.0.0.1:${server.address().port}` }),
    applyToHTTPSOptions: async (options) => void (options.agent = agent),
  };
  const answer = new Transport(config).send({ method: 'GET', path: '/' }, 10_000).catch((error) => error.message);
  const [, response] = await once(server, 'request');
  const [[socket]] = Object.values(agent.sockets);
  async function sendAfter(ms: number) {
    vi.advanceTimersByTime(ms);
    response.write('x');
    while (socket.bytesRead === received && !socket.destroyed) await turn();
    await turn();
    received = socket.bytesRead;
  }
  return { answer, response, sendAfter };
}

test('an answer may take any time while it keeps coming', async () => {
  const { answer, response, sendAfter } = await calling();
  for (let part = 0; part < 5; part++) await sendAfter(9000);
  response.end();
  expect(await answer).toMatchObject({ text: 'xxxxx' });
});

test('silence times out, also in the middle of an answer', async () => {
  const { answer, sendAfter } = await calling();
  await sendAfter(0);
  vi.advanceTimersByTime(10_000);
  expect(await answer).toMatch(/no answer in 10 s/);
});
