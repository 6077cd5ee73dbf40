// Functions that others write join the built-in ones here. A mistake in one is named, and stops no other function.
import { isDnsLabel } from '../kube/names.js';
import { sameKind, type Kind } from '../kube/objects.js';
import type { Access, FunctionDefinition, Reconciler, Step, World } from '../sdk/contract.js';
import { EVENT } from '../kube/kinds.js';
import { DEFAULT_NAMESPACE, type Topology } from '../sdk/settings.js';
import { overriding } from '../sdk/worlds.js';

export interface Joined {
  /** The built-in functions, and then those of `outside`. */
  functions: FunctionDefinition[];
  outside: FunctionDefinition[];
  /** One sentence for each outside function that was left out. */
  mistakes: string[];
}

export function join(builtIn: FunctionDefinition[], given: FunctionDefinition[]): Joined {
  const outside: FunctionDefinition[] = [];
  const mistakes: string[] = [];
  for (const definition of given) {
    const mistake = mistakeIn(definition, [...builtIn, ...outside]);
    if (mistake) mistakes.push(`Function ${JSON.stringify(definition.name)} is left out: ${mistake}.`);
    else outside.push(heldToItsAccess(definition));
  }
  return { functions: [...builtIn, ...outside], outside, mistakes };
}

function mistakeIn(definition: FunctionDefinition, others: FunctionDefinition[]): string | undefined {
  if (others.some(({ name }) => name === definition.name)) return 'another function already has that name';
  if (!definition.name || !isDnsLabel(definition.name)) return 'a name has only lowercase letters, digits and "-"';
  try {
    const { watches, access } = definition.declare({ namespace: DEFAULT_NAMESPACE });
    const isComplete = [watches, access].every((list) => Array.isArray(list) && list.every(({ kind }) => kind.plural));
    return isComplete ? undefined : 'declare must return the lists `watches` and `access`, with a kind in each entry';
  } catch (error) {
    return `declare fails: ${String(error)}`;
  }
}

/**
 * All functions share one account, so the API server would allow an undeclared call for as long as some other function
 * has that right. This fails the call's key at once, and says what to declare.
 */
export const heldToItsAccess = (definition: FunctionDefinition): FunctionDefinition => ({
  name: definition.name,
  declare(topology: Topology) {
    const { watches, access, release } = definition.declare(topology);
    const ofRelease = release && {
      ...release,
      ...checked(release, release.access, `the release of ${definition.name}`),
    };
    return { watches, access, release: ofRelease };
  },
  create: (settings) => checked(definition.create(settings), definition.declare(settings).access, definition.name),
});

interface Call {
  verb: Access['verbs'][number];
  kind: Kind;
  subresource?: string;
  name?: string;
  namespace?: string;
}

function checked(reconciler: Reconciler, access: Access[], who: string): Reconciler {
  const require = (call: Call) => {
    if (access.some((rule) => allows(rule, call))) return;
    const resource = [call.kind.plural, call.subresource].filter(Boolean).join('/');
    throw new Error(`${who} has not declared the right to ${call.verb} ${resource}: add it to its access`);
  };
  const watching = (world: World) =>
    overriding(world, {
      async get(kind, name, options) {
        require({ verb: 'get', kind, name, namespace: options?.namespace });
        return world.get(kind, name, options);
      },
      async list(kind, options) {
        require({ verb: 'list', kind, namespace: options?.namespace });
        return world.list(kind, options);
      },
    });
  return {
    observe: (key, world) => reconciler.observe(key, watching(world)),
    decide(observed, now, failure) {
      const plans = reconciler.decide(observed, now, failure);
      for (const { steps = [] } of plans) steps.flatMap(callsOf).forEach(require);
      return plans;
    },
    describe: reconciler.describe?.bind(reconciler),
  };
}

function callsOf(step: Step): Call[] {
  if (step.do === 'compareAndSet') return [];
  const { name, namespace } = step.target.metadata;
  if (step.do === 'event') return [{ verb: 'create', kind: EVENT, namespace: namespace ?? 'default' }];
  const subresource = 'subresource' in step ? step.subresource : undefined;
  return [{ verb: step.do === 'apply' ? 'patch' : step.do, kind: step.kind, subresource, name, namespace }];
}

const allows = (rule: Access, call: Call): boolean =>
  sameKind(rule.kind, call.kind) &&
  rule.verbs.includes(call.verb) &&
  rule.subresource === call.subresource &&
  (!rule.names || rule.names.includes(call.name ?? '')) &&
  (!rule.namespace || rule.namespace === call.namespace);
