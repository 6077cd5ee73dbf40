// The flags that commands share, spelled as kubectl spells them.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { durationMs } from '../../data/duration.js';
import { isDnsLabel } from '../../kube/names.js';
import type { Format } from './invocation.js';

/** At most four runs of nine digits, so that the sum is always finite. */
const SHORT_DURATION = /^(\d{1,9}(\.\d{1,9})?[a-z]){1,4}$/;
const LEADING_FLAG = /^(-[no]|--(output|context|(sluice-)?namespace|(management-)?kubeconfig))$/;

export function parseDuration(text: string): number {
  if (text === '0') return 0;
  const ms = SHORT_DURATION.test(text) ? durationMs(text, ['d', 'h', 'm', 's']) : undefined;
  if (ms === undefined) throw new InvalidArgumentError('Give a duration such as 90s, 5m or 1h30m.');
  return ms;
}

export function parseTime(text: string): number {
  const time = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(time)) throw new InvalidArgumentError('Give a time with its zone, such as 2030-05-01T12:00:00Z.');
  return time;
}

function parseNamespace(text: string): string {
  if (!isDnsLabel(text)) throw new InvalidArgumentError('That is not a namespace name.');
  return text;
}

export function clusterFlags(command: Command, namespaceHelp: string, formats: Format[] = ['json']): Command {
  return (
    command
      .option('-n, --namespace <name>', namespaceHelp, parseNamespace)
      .addOption(new Option('-o, --output <format>', 'the output format').choices(formats))
      // All namespaces is the default. Accept -A anyway, as kubectl users type it out of habit.
      .addOption(new Option('-A, --all-namespaces').conflicts('namespace').hideHelp())
      .optionsGroup('Connection:')
      .option('--kubeconfig <file>', 'the kubeconfig to use, instead of $KUBECONFIG or ~/.kube/config')
      .option('--context <name>', 'the context to use')
      .option('--sluice-namespace <name>', 'where Sluice is installed (default: sluice-system)', parseNamespace)
      .option('--management-kubeconfig <file>', 'on HyperShift, the cluster that Sluice runs in')
      .optionsGroup('Options:')
  );
}

/** kubectl takes its flags before the command too, and `-n=NAME`; commander takes neither. */
export function inCommanderOrder(given: string[]): string[] {
  const args = given.flatMap((arg) => /^(-[nof]|--[a-z-]+)=(.+)$/s.exec(arg)?.slice(1) ?? arg);
  let first = 0;
  while (LEADING_FLAG.test(args[first] ?? '')) first += 2;
  return first < args.length ? [...args.slice(first, first + 1), ...args.toSpliced(first, 1)] : args;
}

export const repeated = (value: string, values: string[] = []): string[] => [...values, value];

export function snapshotFlags(command: Command): Command {
  return command
    .option('-f, --filename <file|dir|->', 'read saved objects instead of a cluster; may be repeated', repeated)
    .option('--at <time>', 'decide as of this RFC 3339 time, such as when the objects were saved', parseTime);
}

export const FULL_FLAG = ['--full', 'on a terminal, cut no diff short'] as const;

/** Each example is a command line and what it is for. */
export function examples(...rows: [command: string, purpose: string][]): string {
  return `\nExamples:\n${rows.map(([command, purpose]) => `  # ${purpose}\n  ${command}`).join('\n\n')}`;
}
