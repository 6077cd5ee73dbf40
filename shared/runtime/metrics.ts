import { Counter, Gauge, Histogram, Registry } from 'prom-client';

export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics(read: { queueDepth(): number; redisUp(): boolean }) {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, value: () => number) =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(value());
      },
    });
  gauge('sluice_queue_depth', 'Keys that wait or run.', () => read.queueDepth());
  gauge('sluice_redis_up', 'Whether Redis answers.', () => Number(read.redisUp()));

  return {
    registry,
    events: new Counter({
      name: 'sluice_events_total',
      help: 'CloudEvents received, by the status of the answer.',
      labelNames: ['status'],
      registers,
    }),
    decisions: new Counter({
      name: 'sluice_decisions_total',
      help: 'Plans, by function and reason.',
      labelNames: ['function', 'reason'],
      registers,
    }),
    runSeconds: new Histogram({
      name: 'sluice_run_duration_seconds',
      help: 'Time to observe, decide and apply one key.',
      labelNames: ['function'],
      buckets: [0.01, 0.05, 0.25, 1, 5, 30],
      registers,
    }),
    heldSeconds: new Histogram({
      name: 'sluice_held_duration_seconds',
      help: 'How long a change was held, counted when it is let through.',
      labelNames: ['function'],
      buckets: [1, 2, 5, 15, 60, 300, 900, 3600],
      registers,
    }),
  };
}
