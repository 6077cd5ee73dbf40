// Random histories of counts, outages and restarts, judged by a referee who knows only what was true when.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { WRITE_TIMEOUT_MS } from '../../shared/kube/writes.js';
import type { Step } from '../../shared/sdk/contract.js';
import { condition } from '../../test/actors/hosted-clusters.js';
import { MemoryFleet, NOON } from './fleet.fixtures.js';
import { ANNOTATION, CONDITION, HOSTED_CLUSTER } from './kinds.js';
import type { SizingPlan } from './reasons.js';
import { SETTLE_MS } from './window.js';

vi.useFakeTimers({ toFake: ['Date'] });

const SIZES = ['small', 'medium', 'large'];
const NODES = [5, 50, 500];
const NAMES = ['a', 'b', 'c', 'd'];
const MOST_RUNS = 2000;

const rules = fc.record({
  increase: fc.constantFrom(2, 5),
  decrease: fc.constantFrom(3, 20),
  limit: fc.constantFrom(1, 2),
  window: fc.constantFrom(8, 30, 90),
  // What HyperShift's reporters last wrote before they were turned off.
  frozen: fc.constantFrom(undefined, ...NODES),
  recommended: fc.constantFrom(undefined, 'small'),
});

const name = fc.constantFrom(...NAMES);
const event = fc.oneof(
  { weight: 6, arbitrary: fc.record({ do: fc.constant('count'), name, rank: fc.nat(2) }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant('apiServer'), name, up: fc.constantFrom(true, true, false) }) },
  { weight: 6, arbitrary: fc.record({ do: fc.constant('pass'), ms: fc.constantFrom(300, 1000, 2500, 6000, 33_000) }) },
  { weight: 6, arbitrary: fc.record({ do: fc.constant('proceed'), pick: fc.nat(9), steps: fc.constantFrom(1, 1, 3) }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constantFrom('crash', 'redisLost', 'redisAway', 'redisBack') }) },
);

type ValueOf<T> = T extends fc.Arbitrary<infer Value> ? Value : never;

/** What the referee knows of a cluster. Sizes are ranks. `need` is 1 to grow, -1 to shrink, or 0. */
const newTruth = () => ({ size: 1, counted: 1, up: true, need: 0, needSince: 0, largest: 0 });
type Truth = ReturnType<typeof newTruth>;

/** A move between its decision and its last write. Several at once are what several replicas make. */
interface Flight {
  plan: SizingPlan;
  left: Step[];
  take(step: Step): boolean;
  endsAt: number;
  name: string;
  /** A count may change between a decision and its write, which nobody can know in time. */
  truthThen: Truth;
}

class History {
  readonly moves: { name: string; at: number }[] = [];
  readonly reasons = new Set<string>();
  readonly truths = new Map(NAMES.map((name) => [name, newTruth()]));
  readonly fleet: MemoryFleet;
  readonly #timers = new Map<string, number>();
  #flights: Flight[] = [];
  #now = NOON;
  #runs = 0;

  constructor(private readonly given: ValueOf<typeof rules>) {
    const { increase, decrease, limit, window, frozen, recommended } = given;
    this.fleet = new MemoryFleet({ increase: `${increase}s`, decrease: `${decrease}s`, limit, window: `${window}s` });
    const annotations = { resourceBased: 'true', recommended };
    for (const name of NAMES) this.fleet.add(name, { size: 'medium', pools: [50], nodeCount: frozen, annotations });
  }

  async play(happening: ValueOf<typeof event>): Promise<void> {
    switch (happening.do) {
      case 'count':
        this.fleet.scale(happening.name, NODES[happening.rank]);
        return this.#change(happening.name, { counted: happening.rank });
      case 'apiServer':
        this.fleet.setConditions(
          happening.name,
          condition(CONDITION.apiServer, happening.up ? 'True' : 'False', 'P', 0),
        );
        return this.#change(happening.name, { up: happening.up });
      case 'pass':
        return this.#pass(happening.ms);
      case 'proceed':
        return this.#proceed(this.#flights[happening.pick % this.#flights.length], happening.steps);
      case 'redisAway':
        this.fleet.world.redisUp = false;
        return;
      case 'crash':
        this.#flights = [];
        break;
      case 'redisLost':
        this.fleet.ledger = undefined;
        this.#timers.clear();
        for (const flight of this.#flights) flight.endsAt = Math.min(flight.endsAt, this.#now + SETTLE_MS);
        break;
      case 'redisBack':
        if (this.fleet.world.redisUp) return;
        this.fleet.world.redisUp = true;
    }
    await this.#run('*');
  }

  /** With all well again, and nothing but its own timers to go by. */
  async calmDown(): Promise<void> {
    await this.play({ do: 'redisBack' });
    for (const name of NAMES) if (!this.#truthOf(name).up) await this.play({ do: 'apiServer', name, up: true });
    while (this.#flights.length || this.#timers.size) {
      if (this.#flights.length) await this.#proceed(this.#flights[0], 3);
      else await this.#pass(Math.min(...this.#timers.values()) - this.#now);
    }
  }

  #truthOf(name: string): Truth {
    return this.truths.get(name) as Truth;
  }

  #change(name: string, change: object): Promise<void> {
    const truth = Object.assign(this.#truthOf(name), change);
    const need = truth.up ? Math.sign(truth.counted - truth.size) : 0;
    if (need !== truth.need) Object.assign(truth, { need, needSince: this.#now, largest: 0 });
    truth.largest = Math.max(truth.largest, truth.counted);
    return this.#run(`clusters/${name}`);
  }

  async #pass(ms: number): Promise<void> {
    const end = this.#now + ms;
    for (;;) {
      const [key, time] = [...this.#timers].sort((a, b) => a[1] - b[1])[0] ?? ['', Infinity];
      this.#now = Math.max(this.#now, Math.min(time, end));
      const overdue = this.#flights.filter(({ endsAt }) => endsAt <= this.#now);
      this.#flights = this.#flights.filter((flight) => !overdue.includes(flight));
      if (overdue.length) await this.#run('window');
      else if (time <= end) await this.#run(key);
      else return;
    }
  }

  async #run(key: string): Promise<void> {
    if (++this.#runs > MOST_RUNS) throw new Error('it does not come to rest');
    this.#timers.delete(key);
    const woken = new Set<string>();
    for (const plan of await this.fleet.plan(key, this.#now)) {
      const { steps = [], recheckAt, expiresAt = Infinity, wake = [] } = plan;
      const take = this.fleet.world.stepper();
      this.reasons.add(plan.reason);
      if (recheckAt) this.#timers.set(plan.key, Math.min(recheckAt, this.#timers.get(plan.key) ?? Infinity));
      if (plan.reason === 'Resized') {
        const name = plan.subject?.target.metadata.name ?? '';
        const truthThen = { ...this.#truthOf(name) };
        this.#flights.push({ plan, left: [...steps], take, endsAt: expiresAt + WRITE_TIMEOUT_MS, name, truthThen });
      } else if (steps.every(take)) {
        for (const next of wake) woken.add(next.key);
      }
    }
    for (const next of woken) await this.#run(next);
  }

  async #proceed(flight: Flight | undefined, steps: number): Promise<void> {
    if (!flight) return;
    const { name } = flight;
    const before = this.fleet.state(name).size;
    const succeeded = flight.left.splice(0, steps).every(flight.take);
    if (!succeeded || !flight.left.length) this.#flights = this.#flights.filter((other) => other !== flight);
    if (this.fleet.state(name).size !== before) await this.#judge(flight);
    if (!succeeded) await this.#run(flight.plan.key);
  }

  #judge({ name, truthThen: truth }: Flight): Promise<void> {
    const { increase, decrease, limit, window } = this.given;
    const { size = '', sizedAt: at = NaN } = this.fleet.state(name);
    const grows = SIZES.indexOf(size) > truth.size;

    expect(truth.up && this.#truthOf(name).up, 'no move in an outage').toBe(true);
    expect(SIZES.indexOf(size), 'the size fits the count').toBe(grows ? truth.counted : truth.largest);
    const lasted = at / 1000 - Math.floor(truth.needSince / 1000);
    expect(lasted, 'no move before its delay').toBeGreaterThanOrEqual(grows ? increase : decrease);

    this.moves.push({ name, at });
    for (const { at: end } of this.moves) {
      const inside = this.moves.filter((move) => move.at <= end && move.at > end - window * 1000);
      expect(new Set(inside.map((move) => move.name)).size, 'no window over the limit').toBeLessThanOrEqual(limit);
    }
    return this.#change(name, { size: SIZES.indexOf(size), need: 0 });
  }
}

test('no move comes early, in an outage or over the limit, and every cluster gets its size in the end', async () => {
  const reasons = new Set<string>();
  let moves = 0;
  const events = fc.array(event, { maxLength: 80, size: 'max' });
  const property = fc.asyncProperty(rules, events, async (given, happenings) => {
    const history = new History(given);
    for (const happening of happenings) await history.play(happening);
    await history.calmDown();
    for (const [name, { counted }] of history.truths) {
      expect(history.fleet.state(name)).toMatchObject({ size: SIZES[counted], label: SIZES[counted] });
    }
    moves += history.moves.length;
    for (const reason of history.reasons) reasons.add(reason);
  });
  await fc.assert(property, { seed: 4, numRuns: 400 });

  expect(moves).toBeGreaterThan(900);
  const obstacles = ['ApiServerUnavailable', 'ConcurrencyLimitReached', 'RedisUnavailable', 'WindowSettling'];
  expect([...reasons]).toEqual(expect.arrayContaining(obstacles));
});

const CROWD = [...'abcdefgh'];
const change = fc.record({
  afterMs: fc.constantFrom(1000, 1300, 4000, 25_000),
  name: fc.constantFrom(...CROWD),
  rank: fc.nat(2),
  by: fc.constantFrom('count', 'count', 'count', 'override'),
});

test('a waiter moves at the time that it was promised, unless a later change jumps the line', async () => {
  const kept = { exactly: 0, despiteChanges: 0 };
  const property = fc.asyncProperty(rules, fc.array(change, { maxLength: 30, size: 'max' }), async (given, changes) => {
    const { increase, decrease, limit, window, frozen } = given;
    const fleet = new MemoryFleet({ increase: `${increase}s`, decrease: `${decrease}s`, limit, window: `${window}s` });
    for (const name of CROWD) fleet.add(name, { size: 'medium', pools: [50], nodeCount: frozen });
    const timers = new Map<string, number>();
    /** A promise stays `exact` until anything changes. A change that does not jump the line may only bring it forward. */
    const promises = new Map<string, { at: number; exact: boolean }[]>();
    const overridden = new Set<string>();
    const urgency = (name: string) => {
      const { size, target } = fleet.state(name);
      return overridden.has(name) ? 2 : Number(SIZES.indexOf(target) > SIZES.indexOf(size));
    };

    async function run(first: string, now: number) {
      timers.delete(first);
      const plans = await fleet.run(first, now);
      for (const { key, reason, subject, recheckAt } of plans) {
        const name = subject?.target.metadata.name;
        if (recheckAt) timers.set(key, Math.min(recheckAt, timers.get(key) ?? Infinity));
        const made = promises.get(name) ?? [];
        if (reason === 'ConcurrencyLimitReached') promises.set(name, [...made, { at: recheckAt, exact: true }]);
        if (reason !== 'Resized') continue;
        for (const { at, exact } of made) {
          expect(now, name)[exact ? 'toBe' : 'toBeLessThanOrEqual'](at);
          kept[exact ? 'exactly' : 'despiteChanges']++;
        }
        promises.delete(name);
      }
    }
    async function runTimers(until: number) {
      for (;;) {
        const [next] = [...timers].sort((a, b) => a[1] - b[1]);
        if (!next || next[1] > until) return;
        await run(...next);
      }
    }

    let now = NOON;
    for (const { afterMs, name, rank, by } of changes) {
      await runTimers((now += afterMs));
      const override = by === 'override' ? SIZES[rank] : null;
      fleet.world.patch(HOSTED_CLUSTER, name, { metadata: { annotations: { [ANNOTATION.override]: override } } });
      overridden[override ? 'add' : 'delete'](name);
      if (!override) fleet.scale(name, NODES[rank]);

      const jumps = (other: string) => override || (rank > SIZES.indexOf(fleet.state(name).size) && !urgency(other));
      for (const [other, made] of promises) {
        if (other === name || jumps(other)) promises.delete(other);
        for (const promise of made) promise.exact = false;
      }
      await run(`clusters/${name}`, now);
    }
    await runTimers(Infinity);
    expect([...promises.keys()], 'no promise is left open').toEqual([]);
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
  expect(Math.min(kept.exactly, kept.despiteChanges)).toBeGreaterThan(300);
});
