// `npm run dev [-- --no-sources]`: the playground, which stays up until Ctrl-C.
import { parseArgs } from 'node:util';
import { requireSandboxTools } from '../sandbox/tools.js';
import { startPlayground } from './playground.js';
import { SUMMARY, UNREPORTED } from './population.js';

const sources = !parseArgs({ options: { 'no-sources': { type: 'boolean' } } }).values['no-sources'];
requireSandboxTools();
console.log('Starting a control plane, Redis and a registry on loopback...');
const { sandbox, exports } = await startPlayground({ sources });
const indented = (lines: string[]) => lines.map((line) => `  ${line}`).join('\n');
const unreported = `
The sources are off. These wait for the events of docs/guides/posting-events.md:

${indented(UNREPORTED.split('\n'))}
`;

console.log(`
Sluice is installed, with every function and both gates. The cluster has:

${indented(SUMMARY.split('\n'))}
${sources ? '' : unreported}
Paste this into another terminal, in this folder:

${indented(exports)}

Then try \`sluice doctor\` and \`sluice arch\`, or follow a guide in docs/guides.
The function's log is ${sandbox.workspace.path('function.log')}.
After \`npm run build\`, its next wake runs your change. Ctrl-C removes everything.`);
sandbox.service.on('wake', () => console.log('The function wakes.'));
sandbox.service.on('sleep', () => console.log('The function is back at zero.'));
