// Turns the gates off, so that nothing more is held.
import { GATE_LABELS } from '../../kube/install.js';
import { WEBHOOK_CONFIGURATION } from '../../webhook/names.js';
import type { Kind } from '../../kube/objects.js';
import { Writer } from '../../kube/client/writer.js';
import type { Subject } from '../../sdk/contract.js';
import { servedGateKinds } from '../doctor/install.js';
import { messageOf, objectName } from '../output/wording.js';
import { causeOf, CommandWorld } from '../session/world.js';
import type { Job } from './free.js';

export interface Gates {
  bindings: Subject[];
  webhooks: Subject[];
}

/** Resolves to what was deleted. A gate that cannot be does not keep the others on. */
export async function deleteGates(job: Job): Promise<Gates> {
  const { remarks } = job.cli;
  const world = new CommandWorld(job.connection.reader, () => Promise.resolve(undefined), remarks);
  const deleteAll = async (kind: Kind | undefined): Promise<Subject[]> => {
    if (!kind) return [];
    const gates = await world.list(kind, { labels: GATE_LABELS });
    return (await Promise.all(gates.map((target) => deleteOne(job, { kind, target })))).flat();
  };
  const unseen = (error: unknown) => {
    remarks.error(`the gates may still be on: ${causeOf(error)}`);
    return [];
  };
  const [bindings, webhooks] = await Promise.all([
    servedGateKinds(world)
      .then((kinds) => deleteAll(kinds?.binding))
      .catch(unseen),
    deleteAll(WEBHOOK_CONFIGURATION).catch(unseen),
  ]);
  return { bindings, webhooks };
}

async function deleteOne({ cli, connection, options }: Job, gate: Subject): Promise<Subject[]> {
  // Send no resourceVersion, so that a concurrent edit cannot make the delete fail.
  const { name, uid } = gate.target.metadata;
  const target = { metadata: { name, uid } };
  try {
    if (!options.dryRun) await new Writer(connection.clusters).write({ do: 'delete', kind: gate.kind, target });
    return [gate];
  } catch (error) {
    cli.remarks.error(`${objectName(gate)} is still on: ${messageOf((error as Error).cause ?? error)}`);
    return [];
  }
}
