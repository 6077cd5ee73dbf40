// A pool's `50-nto-*`, which carries the command line that its nodes agree on.
import { sameJson } from '../../../shared/data/merge-patch.js';
import { MACHINE_CONFIG, type MachineConfig } from '../../../shared/kube/pools.js';
import type { Write } from '../../../shared/sdk/contract.js';
import { hasLabels, type Slot } from '../create-or-patch.js';
import { NTO_PREFIX } from '../platform/platform.js';
import { GENERATED } from '../tuneds/kinds.js';
import type { Agreed } from './signal.js';

const WRITTEN_FOR = 'kube-sluice.dev/bootcmdline-deps';

/** The fingerprint that the arguments were last written for. The stock operator records none. */
export const writtenFor = ({ stored }: Slot<MachineConfig>): string | undefined =>
  stored?.target.metadata.annotations?.[WRITTEN_FOR];

export const argumentsIn = ({ content }: Slot<MachineConfig>): string[] => content?.spec?.kernelArguments ?? [];

/** Writes only if the arguments or the labels differ, so that a new fingerprint alone does not touch the object. */
export function kernelArgumentWrites(
  slot: Slot<MachineConfig>,
  pool: string,
  fingerprint: string,
  { cmdline, labels }: Agreed,
): Write[] {
  const kernelArguments = splitKernelArguments(cmdline);
  const annotations = { [GENERATED]: 'kube-sluice', [WRITTEN_FOR]: fingerprint };
  const metadata = { name: NTO_PREFIX + pool, labels, annotations };
  const isRight = slot.stored
    ? sameJson(argumentsIn(slot), kernelArguments) && (!labels || hasLabels(slot.stored.target.metadata, metadata))
    : kernelArguments.length === 0;
  const { apiVersion, kind } = MACHINE_CONFIG;
  const wanted = { apiVersion, kind, metadata, spec: { ...slot.content?.spec, kernelArguments } };
  return isRight ? [] : slot.createOrPatch(wanted);
}

const SPACE = new Set(' \t\n\v\f\r');

/** Splits at white space outside double quotes, as the kernel does. There are no escapes, and the quotes stay. */
export function splitKernelArguments(cmdline: string): string[] {
  const parts: string[] = [];
  let start = 0;
  let quoted = false;
  for (let index = 0; index < cmdline.length; index++) {
    const character = cmdline.charAt(index);
    if (character === '"') quoted = !quoted;
    if (quoted || !SPACE.has(character)) continue;
    parts.push(cmdline.slice(start, index));
    start = index + 1;
  }
  return [...parts, cmdline.slice(start)].filter(Boolean);
}
