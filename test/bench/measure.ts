import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import type { Sandbox, SandboxOptions } from '../sandbox/sandbox.js';
import { sleep } from '../sandbox/wait.js';
import { LOOPBACK, PROJECT } from '../sandbox/workspace.js';

/** The default export of each benchmark. */
export interface Benchmark {
  title: string;
  sandbox: SandboxOptions;
  /** Labelled rows of figures. Throws if the work was done wrongly. */
  run(sandbox: Sandbox): Promise<Record<string, Record<string, string | number>>>;
}

export const round = (value: number): number => Number(value.toPrecision(3));

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Read from /proc, so NaN on any system but Linux. */
export function usage(pid: number | undefined): { cpuSeconds: number; peakMB: number } {
  if (process.platform !== 'linux') return { cpuSeconds: NaN, peakMB: NaN };
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  const peakKB = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return { cpuSeconds: (Number(user) + Number(system)) / 100, peakMB: Number(peakKB) / 1024 };
}

/** Stands in front of the registry, and counts and delays each request. */
export async function slowFront(host: string, delayMs: number) {
  const server = http.createServer(async ({ url, headers }, response) => {
    front.requests++;
    await sleep(delayMs);
    http.get(`http://${host}${url}`, { headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
  });
  await once(server.listen(0, LOOPBACK).unref(), 'listening');
  const front = { host: `${LOOPBACK}:${server.address().port}`, requests: 0 };
  return front;
}

/** Waits until the function has made no API call for two seconds, and gives the number that it has made. */
export async function quiet(sandbox: Sandbox): Promise<number> {
  for (;;) {
    const calls = sandbox.apiCalls().length;
    await sleep(2000);
    if (sandbox.apiCalls().length === calls) return calls;
  }
}

/** What `work` costs the function, which must stay up meanwhile. */
export async function measure(sandbox: Sandbox, work: () => Promise<unknown>) {
  const [{ process: replica }] = await sandbox.service.replicas();
  const before = { ...usage(replica.pid), calls: sandbox.apiCalls().length, at: performance.now() };
  await work();
  const seconds = (performance.now() - before.at) / 1000;
  const { cpuSeconds, peakMB } = usage(replica.pid);
  return {
    seconds: round(seconds),
    cpuSeconds: round(cpuSeconds - before.cpuSeconds),
    apiCalls: sandbox.apiCalls().length - before.calls,
    peakMB: round(peakMB),
  };
}

/** Makes the command print its own CPU time and peak memory as it ends. */
const USAGE = 'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

/** Runs the built command with `-o json`, and gives what it printed and what that cost. */
export async function runCommand(args: string[], env: Record<string, string>) {
  const start = performance.now();
  const child = spawn(process.execPath, ['--import', USAGE, 'dist/cli.cjs', ...args, '-o', 'json'], {
    env,
    cwd: PROJECT,
  });
  const [out, err] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const seconds = round((performance.now() - start) / 1000);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(err.trim().split('\n').at(-1) ?? '');
  const cpuSeconds = round((userCPUTime + systemCPUTime) / 1e6);
  return { json: JSON.parse(out), seconds, cpuSeconds, peakMB: round(maxRSS / 1024) };
}
