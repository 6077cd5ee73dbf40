import { ALL, NODE, timeOf, type Access, type FunctionDefinition, type Node, type Plan, type World } from 'kube-sluice';

/** As a label it lets the source select; as an annotation it holds the time. */
const UNTIL = 'example.com/cordon-until';

async function observe(key: string, world: World): Promise<Node[]> {
  const nodes = key === ALL ? await world.list(NODE, { labels: UNTIL }) : [await world.get(NODE, key)];
  return nodes.filter((node): node is Node => node?.metadata.labels?.[UNTIL] !== undefined);
}

function uncordon(node: Node): Plan {
  const subject = { kind: NODE, target: node };
  const body = { metadata: { labels: { [UNTIL]: null } }, spec: { unschedulable: null } };
  const steps: Plan['steps'] = [{ do: 'patch', ...subject, body }];
  return { key: node.metadata.name, subject, reason: 'Uncordoned', message: 'It is free.', steps };
}

function decide(node: Node, now: number): Plan {
  const about = { key: node.metadata.name, subject: { kind: NODE, target: node } };
  const end = timeOf(node.metadata.annotations?.[UNTIL]);
  if (end === undefined) return { ...about, reason: 'BadTime', message: `${UNTIL} is not a time.`, warn: true };
  if (now >= end) return uncordon(node);
  return { ...about, reason: 'Cordoned', message: 'Its time has not come.', hold: {}, recheckAt: end, dueAt: end };
}

const access: Access[] = [{ kind: NODE, verbs: ['get', 'list', 'patch'] }];

export const cordonUntil: FunctionDefinition = {
  name: 'cordon-until',
  declare: () => ({
    watches: [{ kind: NODE, source: { selector: UNTIL }, keys: ({ name }) => [name] }],
    access,
    release: { holds: 'nodes', access, observe, decide: (nodes: Node[]) => nodes.map(uncordon) },
  }),
  create: () => ({ observe, decide: (nodes: Node[], now) => nodes.map((node) => decide(node, now)) }),
};
