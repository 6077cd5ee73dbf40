// Where a pod may run, from what is known of its images. Whatever is unknown must not leave it worse off than unplaced.
import type { Pod } from '../../shared/kube/kinds.js';
import type { Labels } from '../../shared/kube/objects.js';
import type { EventStep } from '../../shared/sdk/contract.js';
import { archIn, withRequirement, type Term } from './affinity.js';
import { narrowing, sharedBy, type UnreadImage } from './findings.js';
import type { ImageResult } from '../../shared/registry/inspector.js';
import { NO_SUPPORTED_ARCH } from './names.js';
import { ARCHITECTURES } from '../../shared/kube/architectures.js';
import { untolerated } from './tolerations.js';

const ERROR_LENGTH = 256;
const NAME_LENGTH = 512;

export type Notice = Pick<EventStep, 'type' | 'reason' | 'message'>;

export const normal = (reason: string, message: string): Notice => ({ type: 'Normal', reason, message });
export const warning = (reason: string, message: string): Notice => ({ type: 'Warning', reason, message });

/** A placement, but for the preferences. Labels and annotations are named without their prefix. */
export interface Ruling {
  reason: 'Placed' | 'UserDecided' | 'NoCommonArchitecture' | 'Fallback' | 'Uninspected' | 'Exempt';
  message: string;
  warn?: boolean;
  /** The pod's required terms, if they change. */
  terms?: Term[];
  /** The architectures to add a toleration for. */
  tolerate?: string[];
  /** The pod may land where an unread image cannot run, so no preference may steer it there. */
  withholdPreferences?: boolean;
  labels?: Labels;
  annotations?: Labels;
  notices: Notice[];
}

export function leaveAlone(why: string): Ruling {
  const message = `The pod is not placed, as ${why}.`;
  return { reason: 'Exempt', message, notices: [warning('ArchAwareGatedPodIgnored', message)] };
}

export function leaveToUser(): Ruling {
  const message = 'The pod chooses its own architecture, so its images are not inspected.';
  return { reason: 'UserDecided', message, notices: [normal('ArchAwarePredicatesConflict', message)] };
}

/** Every image was read. `tolerable` are the architectures whose taint the administrator lets us tolerate. */
export function followImages(pod: Pod, findings: ImageResult[], tolerable: string[]): Ruling {
  const shared = sharedBy(findings);
  if (shared?.length === 0) return fitNoNode(pod, findings);

  const terms = shared && withRequirement(pod, archIn(shared));
  const supported = tolerable.filter((name) => shared?.includes(name) ?? true);
  const tolerate = untolerated(pod, supported);
  const message = sentences(
    requirementText(shared, terms),
    narrowingText(findings),
    tolerate.length ? `Tolerates the taint of ${tolerate.join(', ')} nodes.` : undefined,
  );
  const notices = terms || tolerate.length ? [normal('ArchAwarePredicateSet', message)] : [];
  return { reason: 'Placed', message, terms, tolerate, labels: shared && labelsFor(shared), notices };
}

/** `lost` is the first of the images that were given up on. */
export function giveUp(pod: Pod, findings: ImageResult[], lost: UnreadImage, fallback?: string): Ruling {
  const { error, attempts } = lost.failure;
  const problem = `${nameOf(lost)} cannot be inspected: ${error}.`;
  const rest = withoutUnread(pod, findings, fallback);
  return {
    ...rest,
    message: sentences(problem, rest.message),
    warn: true,
    withholdPreferences: rest.reason !== 'Fallback',
    labels: { ...rest.labels, 'image-inspect-error': '', 'image-inspect-error-count': String(attempts) },
    annotations: { 'image-inspect-error': error.slice(0, ERROR_LENGTH) },
    notices: [warning('ArchAwareInspectionError', problem), ...rest.notices],
  };
}

function withoutUnread(pod: Pod, findings: ImageResult[], fallback: string | undefined): Ruling {
  const shared = sharedBy(findings);
  if (shared?.length === 0) return fitNoNode(pod, findings);

  const fallen = fallback && (shared?.includes(fallback) ?? true) ? fallBack(pod, fallback) : undefined;
  if (fallen) return fallen;

  const terms = shared && withRequirement(pod, archIn(shared));
  if (!terms) return { reason: 'Uninspected', message: '', notices: [] };
  const message = sentences(`Requires what its other images support: ${shared.join(', ')}.`, narrowingText(findings));
  return { reason: 'Uninspected', message, terms, notices: [normal('ArchAwarePredicateSet', message)] };
}

/** Undefined if none of the pod's required terms takes an architecture. */
export function fallBack(pod: Pod, fallback: string): Ruling | undefined {
  const terms = withRequirement(pod, archIn([fallback]));
  const message = `Requires the fallback architecture, ${fallback}.`;
  const notices = [warning('ArchAwareFallbackPredicateSet', message)];
  return terms && { reason: 'Fallback', message, terms, labels: { 'fallback-arch': fallback }, notices };
}

function fitNoNode(pod: Pod, findings: ImageResult[]): Ruling {
  const offers = narrowing(findings).map((image) => `${nameOf(image)} has ${image.architectures.join(', ')}`);
  const message = `No node can run the pod, as its images share no architecture: ${offers.join('; ')}.`;
  return {
    reason: 'NoCommonArchitecture',
    message,
    warn: true,
    terms: withRequirement(pod, { key: NO_SUPPORTED_ARCH, operator: 'Exists' }),
    labels: { 'no-supported-arch': '' },
    notices: [normal('NoSupportedArchitecturesFound', message)],
  };
}

function labelsFor(shared: string[]): Labels {
  const names = [shared.length > 1 ? 'multi-arch' : 'single-arch', ...ARCHITECTURES.filter((a) => shared.includes(a))];
  return Object.fromEntries(names.map((name) => [name, '']));
}

function requirementText(shared: string[] | undefined, terms: Term[] | undefined): string {
  if (!shared) return 'Requires no architecture, as none of its images is tied to a CPU.';
  if (terms) return `Requires what its images support: ${shared.join(', ')}.`;
  return `Its images support ${shared.join(', ')}, but each required term is empty or names an architecture.`;
}

function narrowingText(findings: ImageResult[]): string | undefined {
  const limits = narrowing(findings).map(
    (image) => `${nameOf(image)} has only ${image.architectures.toSorted().join(', ')}`,
  );
  return limits.length ? `${limits.join('; ')}.` : undefined;
}

const nameOf = ({ image }: ImageResult): string => image.slice(0, NAME_LENGTH);

export const sentences = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(' ');
