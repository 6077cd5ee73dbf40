// Random histories of counts, outages and restarts, judged by a referee who knows only what was true when.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { WRITE_TIMEOUT_MS } from '../../shared/kube/writes.js';
import type { Step } from '../../shared/sdk/contract.js';
import { condition } from '../../test/actors/hosted-clusters.js';
import { MemoryFleet, NOON } from './fleet.fixtures.js';
import { CONDITION } from './kinds.js';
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
    const { increase, decrease, limit, window } = given;
    this.fleet = new MemoryFleet({ increase: `${increase}s`, decrease: `${decrease}s`, limit, window: `${window}s` });
    for (const name of NAMES) this.fleet.add(name, { size: 'medium', nodeCount: 50, scheduled: true });
  }

  async play(happening: ValueOf<typeof event>): Promise<void> {
    switch (happening.do) {
      case 'count':
        this.fleet.report(happening.name, NODES[happening.rank]);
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
