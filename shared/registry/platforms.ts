// From the platforms that an image is built for to the architectures of the nodes that can run it.
import * as v from 'valibot';
import { ARCHITECTURES } from '../kube/architectures.js';

/** The values of GOARCH that are CPUs. A node's `kubernetes.io/arch` is one of these. */
export const CPUS = new Set([
  ...['386', 'amd64', 'amd64p32', 'arm', 'armbe', 'arm64', 'arm64be', 'loong64'],
  ...['mips', 'mipsle', 'mips64', 'mips64le', 'mips64p32', 'mips64p32le'],
  ...['ppc', 'ppc64', 'ppc64le', 'riscv', 'riscv64', 's390', 's390x', 'sparc', 'sparc64'],
]);
const ALIASES = new Map([
  ['x86_64', 'amd64'],
  ['x86-64', 'amd64'],
  ['i386', '386'],
  ['aarch64', 'arm64'],
  ['armhf', 'arm'],
  ['armel', 'arm'],
]);

export interface Platform {
  /** Absent if the image is built for something other than a CPU, such as WebAssembly. */
  cpu?: string;
  /** Its operating system, compared with the pod's. */
  os: 'same' | 'unnamed' | 'other';
}

export interface Support {
  architectures: string[];
  /** The image holds no machine code, as with WebAssembly. It constrains nothing; `architectures` are the usual four. */
  anyCpu?: true;
}

export const ANY_CPU: Support = { architectures: [...ARCHITECTURES], anyCpu: true };

/** For what comes back from Redis. */
export const CachedSupport: v.GenericSchema<Support> = v.object({
  architectures: v.pipe(v.array(v.picklist([...CPUS])), v.nonEmpty()),
  anyCpu: v.optional(v.literal(true)),
});

/** Undefined if no architecture is named, which builders also spell `unknown`. */
export function platformOf(named: { architecture: string; os: string }, podOs: string): Platform | undefined {
  const spelling = named.architecture.toLowerCase();
  if (spelling === '' || spelling === 'unknown') return undefined;
  const name = ALIASES.get(spelling) ?? spelling;
  const cpu = CPUS.has(name) ? name : undefined;
  if (!named.os) return { cpu, os: 'unnamed' };
  return { cpu, os: named.os.toLowerCase() === podOs ? 'same' : 'other' };
}

/** Other systems do not count if the image is built for the pod's. */
export function forPodOs<T extends Platform>(platforms: T[]): T[] {
  return platforms.some(({ os }) => os === 'same') ? platforms.filter(({ os }) => os !== 'other') : platforms;
}

/** `listed` is every platform that the image names. `present` leaves out those that the registry answered 404 for. */
export function supportOf(present: Platform[], listed: Platform[]): Support {
  const cpus = new Set(present.flatMap(({ cpu }) => cpu ?? []));
  if (!cpus.size) return ANY_CPU;
  // An amd64 node takes the 386 image if there is no other. Not so for Arm: many arm64 servers run no 32-bit code.
  if (cpus.has('386') && !listed.some(({ cpu }) => cpu === 'amd64')) cpus.add('amd64');
  return { architectures: [...cpus] };
}
