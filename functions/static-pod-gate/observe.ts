import { CONFIG_MAP, NODE, type ConfigMap, type Node } from '../../shared/kube/kinds.js';
import { ALL, type World } from '../../shared/sdk/contract.js';
import { CONFIG_NAME, parseConfig, type Config } from './config.js';
import { releaseTime, timeoutOf } from './deadline.js';
import type { Gated, Observed } from './decide.js';
import { holding, isClosed, isGated } from './gate.js';
import { Holds, type Hold } from './holds.js';
import { inspect } from './inspect.js';
import { messageFor, steadyMessage, unreadable } from './obstacles.js';
import { NodeReads } from './reads.js';

/** With more waiting nodes than this, lists that they share cost less than reads of their own. */
const FEW = 10;

/** Whether the node is closed, lacks something, and still has time. */
function isBlocked({ node, obstacles, timeout, since, foundAgoMs }: Gated): boolean {
  const releaseAt = releaseTime(since ?? Date.now() - foundAgoMs, timeout) ?? Infinity;
  return isClosed(node) && obstacles.length > 0 && Date.now() < releaseAt;
}

/** Whether the node's condition already names these obstacles. */
function isRecorded({ node, obstacles }: Gated): boolean {
  const stored = holding(node)?.message;
  return steadyMessage(messageFor(obstacles), stored) === stored;
}

export class Observer {
  readonly #holds = new Holds();
  #lastRead?: { configMap?: ConfigMap; config: Config };

  constructor(private readonly namespace: string) {}

  async observe(key: string, world: World): Promise<Observed> {
    if (key === ALL) return this.#sweep(world);
    return (await this.#sharedLook(key, world)) ?? this.#freshLook(key, world);
  }

  async #sweep(world: World): Promise<Observed> {
    // Each node's own run deals with a ConfigMap that cannot be read.
    const [nodes] = await Promise.all([world.list(NODE), this.#readConfig(world).catch(() => undefined)]);
    const gated = nodes.filter(isGated).map(({ metadata }) => metadata.name);
    return { type: 'sweep', gated, ...this.#lastRead };
  }

  /**
   * While many nodes wait, shared reads show cheaply that nothing has changed. They may be 2 s old, so a node for
   * which they show anything new is read again by `freshLook`.
   */
  async #sharedLook(name: string, world: World): Promise<Gated | undefined> {
    const sharedBy = this.#holds.size;
    const last = this.#holds.last(name);
    if (!last || sharedBy <= FEW || !this.#holds.isWaiting(name)) return undefined;

    const node = await this.#reads(last, world, sharedBy)
      .listedNode()
      .catch(() => undefined);
    const observed = node && (await this.#look(this.#holds.of(node), world, sharedBy));
    return observed && isBlocked(observed) && isRecorded(observed) ? observed : undefined;
  }

  async #freshLook(name: string, world: World): Promise<Observed> {
    const { node, outdated } = await this.#readNode(name, world);
    if (!node || !isGated(node)) {
      this.#holds.forget(name, node);
      return node ? { type: 'ungated', node } : { type: 'gone', name };
    }
    const hold = this.#holds.of(node);
    const observed = { ...(await this.#look(hold, world)), outdated };
    this.#holds.remember(hold, isBlocked(observed));
    return observed;
  }

  /** If both a get and a list fail, returns the last copy. That is safe: each write is conditional on its version. */
  async #readNode(name: string, world: World): Promise<{ node?: Node; outdated?: boolean }> {
    try {
      return { node: await world.get(NODE, name) };
    } catch (error) {
      const listed = await world.list(NODE, { fields: `metadata.name=${name}` }).catch(() => undefined);
      if (listed) return { node: listed[0] };
      const last = this.#holds.last(name);
      if (!last) throw error;
      return { node: last.node, outdated: true };
    }
  }

  async #look(hold: Hold, world: World, sharedBy?: number): Promise<Gated> {
    const { node, since, foundAt, mayHaveOpened } = hold;
    const failure = await this.#readConfig(this.#reads(hold, world, sharedBy)).catch((error: unknown) => error);
    const config = this.#lastRead?.config;
    const found = config
      ? await inspect(node, config, this.#reads(hold, world, sharedBy))
      : { obstacles: [unreadable(`ConfigMap ${CONFIG_NAME}`, failure)] };
    const timeout = timeoutOf(node, config);
    return { type: 'gated', node, timeout, since, foundAgoMs: Date.now() - foundAt, mayHaveOpened, ...found };
  }

  #reads({ node, since, foundAt }: Hold, world: World, sharedBy?: number): NodeReads {
    const releaseAt = releaseTime(since ?? foundAt, timeoutOf(node, this.#lastRead?.config)) ?? Infinity;
    return new NodeReads(world, node.metadata.name, { releaseAt, sharedBy });
  }

  async #readConfig(reads: Pick<World, 'get'>): Promise<void> {
    const configMap = await reads.get(CONFIG_MAP, CONFIG_NAME, { namespace: this.namespace });
    // Looks that share a read get the same object, and it is parsed once.
    if (this.#lastRead && this.#lastRead.configMap === configMap) return;
    this.#lastRead = { configMap, config: parseConfig(configMap) };
  }
}
