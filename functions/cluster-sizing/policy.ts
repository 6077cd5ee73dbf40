// Parses the spec of the ClusterSizingConfiguration into a policy, or says what is wrong with it.
import * as v from 'valibot';
import { quote } from '../../shared/data/quote.js';
import type { Settings } from '../../shared/sdk/settings.js';
import { parseDuration } from './duration.js';

export const DEFAULT_SPEC = {
  sizes: [
    { name: 'small', criteria: { from: 0, to: 10 } },
    { name: 'medium', criteria: { from: 11, to: 100 } },
    { name: 'large', criteria: { from: 101 } },
  ],
  transitionDelay: { increase: '30s', decrease: '10m' },
  concurrency: { limit: 5, slidingWindow: '10m' },
};

/** A class's name becomes both a condition reason and a label value. */
const USABLE_NAME = /^[A-Za-z](\w{0,61}[A-Za-z0-9])?$/;

export interface SizeClass {
  name: string;
  from: number;
  to?: number;
}

export type Direction = 'increase' | 'decrease';

/**
 * One switch of HyperShift's starts its sizer and all that reports to it: node counts, recommendations, and the mark of
 * a scheduled cluster. `node-pools` takes those to be frozen. `auto` is for a build that reports and does not size.
 */
const COUNT_SOURCES = ['auto', 'node-pools'] as const;
export type CountSource = (typeof COUNT_SOURCES)[number];

export const countSource = (settings: Settings): CountSource =>
  settings.choice('CLUSTER_SIZING_SOURCE', COUNT_SOURCES, 'node-pools');

export interface Policy {
  source: CountSource;
  /** In the order given. Every node count is in exactly one. */
  sizes: [SizeClass, ...SizeClass[]];
  delayMs: Record<Direction, number>;
  limit: number;
  /** 0 lifts the limit. */
  windowMs: number;
}

export interface Fault {
  fault: string;
}

const wholeNumber = (least: number) => {
  const problem = `must be a whole number, ${least} or more`;
  return v.pipe(v.number(problem), v.integer(problem), v.minValue(least, problem));
};

const duration = (fallback: string) => {
  const problem = 'must be a duration such as 30s, 10m or 1h0.5m, of under 292 years';
  return v.nullish(v.pipe(v.string(problem), v.transform(parseDuration), v.number(problem)), fallback);
};

const block = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.object(entries, ({ received }) => (received === 'undefined' ? 'is required' : 'must be an object'));

const Size = block({
  name: v.string('must be a string'),
  criteria: block({ from: wholeNumber(0), to: v.optional(wholeNumber(0)) }),
  management: v.nullish(block({ nonRequestServingNodesPerZone: v.optional(v.unknown()) })),
});

const { transitionDelay: delay, concurrency } = DEFAULT_SPEC;
const Spec = block({
  sizes: v.nullish(v.array(Size, 'must be a list'), DEFAULT_SPEC.sizes),
  transitionDelay: v.nullish(block({ increase: duration(delay.increase), decrease: duration(delay.decrease) }), {}),
  concurrency: v.nullish(
    block({ limit: v.nullish(wholeNumber(1), concurrency.limit), slidingWindow: duration(concurrency.slidingWindow) }),
    {},
  ),
});

export function readPolicy(spec: unknown, source: CountSource): Policy | Fault {
  const parsed = v.safeParse(Spec, spec ?? {}, { abortEarly: true });
  if (!parsed.success) {
    const [issue] = parsed.issues;
    return { fault: `${['spec', v.getDotPath(issue)].filter(Boolean).join('.')} ${issue.message}` };
  }
  const { sizes, transitionDelay, concurrency } = parsed.output;
  const classes = sizes.map(({ name, criteria }) => ({ name, ...criteria }));
  const [first, ...others] = classes;
  if (!first) return { fault: 'spec.sizes has no class' };

  const fault = nameFault(classes) ?? rangeFault(classes) ?? managementFault(sizes);
  if (fault) return { fault };
  const { limit, slidingWindow: windowMs } = concurrency;
  return { source, sizes: [first, ...others], delayMs: transitionDelay, limit, windowMs };
}

export const classNamed = ({ sizes }: Policy, name: string | undefined): SizeClass | undefined =>
  sizes.find((size) => size.name === name);

/** A class that the configuration no longer has counts as starting at 0. */
export const directionOf = (policy: Policy, from: string, to: SizeClass): Direction =>
  to.from > (classNamed(policy, from)?.from ?? 0) ? 'increase' : 'decrease';

export function classFor({ sizes }: Policy, nodes: number): SizeClass {
  const count = Math.max(nodes, 0);
  return sizes.find(({ from, to = Infinity }) => from <= count && count <= to) ?? sizes[0];
}

function nameFault(classes: SizeClass[]): string | undefined {
  const names = new Set<string>();
  for (const { name } of classes) {
    if (!USABLE_NAME.test(name)) {
      const rule = 'up to 63 letters, digits and underscores, starting with a letter and not ending in an underscore';
      return `the class name ${quote(name)} must be ${rule}`;
    }
    if (names.has(name)) return `two classes are named ${name}`;
    names.add(name);
  }
  return undefined;
}

function rangeFault(classes: SizeClass[]): string | undefined {
  let below = { name: '', to: -1 };
  for (const { name, from, to = Infinity } of classes.toSorted((a, b) => a.from - b.from)) {
    if (to < from) return `class ${name} ends at ${to} nodes, before it starts at ${from}`;
    if (from <= below.to) return `classes ${below.name} and ${name} overlap at ${from} nodes`;
    if (from > below.to + 1) return `there is a gap below class ${name}: no class covers ${below.to + 1} nodes`;
    below = { name, to };
  }
  if (below.to === Infinity) return undefined;
  return `there is a gap above class ${below.name}: no class covers ${below.to + 1} nodes`;
}

function managementFault(sizes: v.InferOutput<typeof Size>[]): string | undefined {
  const lacking = sizes.filter(({ management }) => management?.nonRequestServingNodesPerZone === undefined);
  if (!lacking[0] || lacking.length === sizes.length) return undefined;
  return `management.nonRequestServingNodesPerZone must be set on every class or on none, and ${lacking[0].name} lacks it`;
}
