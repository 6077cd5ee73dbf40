// What a pod's owner is told: one Event for the placement, and a Warning for each thing that went wrong.
import { printable } from '../../shared/data/quote.js';
import type { Kind, KubeObject } from '../../shared/kube/objects.js';
import type { EventStep } from '../../shared/sdk/contract.js';
import { winnersOf, type Vote } from './affinity.js';
import { CLUSTER_CONFIG } from './configs.js';
import { listPlatforms, partsOf, type Placement } from './placement.js';
import { sentences, warning, type Notice, type Ruling } from './ruling.js';

const normal = (reason: string, message: string): Notice => ({ type: 'Normal', reason, message });

/** A message may quote an image's name, a config or a webhook, and `kubectl describe` prints it as it is. */
export const eventOn = (kind: Kind, target: KubeObject, { type, reason, message }: Notice): EventStep => ({
  do: 'event',
  kind,
  target,
  type,
  reason,
  message: printable(message),
});

export const tolerationText = ({ tolerate = [] }: Ruling): string | false =>
  tolerate.length > 0 && `Tolerates the taint of ${tolerate.join(', ')} nodes.`;

export function noticesOf(placement: Placement): Notice[] {
  const { ruling, votes, withheld } = placement;
  const told = (vote: Vote) => voteText(vote, withheld ?? 'already weighted by an earlier entry');
  const summary = sentences('Removed the scheduling gate.', ruling.message, tolerationText(ruling), ...votes.map(told));
  // A namespace overrides the cluster's config by design. One of its own that adds nothing is likely a mistake.
  const shadowed = votes.filter(
    (vote) => !withheld && vote.source !== CLUSTER_CONFIG.kind && !winnersOf([vote]).length,
  );

  const notices = ruling.problem ? [ruling.problem] : [];
  if (ruling.reason === 'Fallback' && ruling.terms)
    notices.push(warning('ArchAwareFallbackPredicateSet', ruling.message));
  if (shadowed.length) notices.push(normal('ArchAwarePreferredAffinityDuplicates', sentences(...shadowed.map(told))));
  return [normal(reasonOf(placement), summary), ...notices];
}

function reasonOf(placement: Placement): string {
  const { reason, terms } = placement.ruling;
  if (reason === 'UserDecided') return 'ArchAwarePredicatesConflict';
  if (reason === 'NoCommonArchitecture' && terms) return 'NoSupportedArchitecturesFound';
  return partsOf(placement).some((part) => part !== 'labels')
    ? 'ArchAwarePredicateSet'
    : 'ArchAwareSchedGateRemovalSuccess';
}

function voteText({ source, platforms }: Vote, cause: string): string {
  const added = listPlatforms(platforms.filter(({ skipped }) => !skipped));
  const lost = listPlatforms(platforms.filter(({ skipped }) => skipped));
  return sentences(`${source} ${added ? `prefers ${added}` : 'added nothing'}.`, lost && `Skipped ${lost}: ${cause}.`);
}
