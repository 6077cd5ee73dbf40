// Where a pod may run, from what is known of its images. Whatever is unknown must not leave it worse off than unplaced.
import type { Pod } from '../../shared/kube/kinds.js';
import type { Labels } from '../../shared/kube/objects.js';
import type { EventStep } from '../../shared/sdk/contract.js';
import { withArchitectures, withRequirement, type Term } from './affinity.js';
import { allowedBy, narrowing, sharedBy, type UnreadImage } from './findings.js';
import type { ImageResult } from '../../shared/registry/inspector.js';
import { NO_SUPPORTED_ARCH } from './names.js';
import { ARCHITECTURES } from '../../shared/kube/architectures.js';
import { untolerated } from './tolerations.js';

const ERROR_LENGTH = 256;
const NAME_LENGTH = 512;

export type Notice = Pick<EventStep, 'type' | 'reason' | 'message'>;

export const warning = (reason: string, message: string): Notice => ({ type: 'Warning', reason, message });

/** A placement, but for the preferences. Labels and annotations are named without their prefix. */
export interface Ruling {
  reason: 'Placed' | 'UserDecided' | 'NoCommonArchitecture' | 'Fallback' | 'Uninspected' | 'Exempt';
  /** Why the pod is not placed by its images. It is sent as a Warning, whatever else is written. */
  problem?: Notice;
  /** What is required of the pod, and why. */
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
}

export const leaveAlone = (why: string): Ruling => ({
  reason: 'Exempt',
  problem: warning('ArchAwareGatedPodIgnored', `The pod is not placed, as ${why}.`),
  message: '',
});

export const leaveToUser = (): Ruling => ({
  reason: 'UserDecided',
  message: 'The pod chooses its own architecture, so its images are not inspected.',
});

/** Every image was read. `tolerable` are the architectures whose taint the administrator lets us tolerate. */
export function followImages(pod: Pod, findings: ImageResult[], tolerable: string[]): Ruling {
  const allowed = allowedBy(findings);
  if (allowed?.length === 0) return fitNoNode(pod, findings);

  const shared = sharedBy(findings);
  const terms = allowed && withArchitectures(pod, allowed);
  const supported = tolerable.filter((name) => shared?.includes(name) ?? true);
  const message = sentences(
    requirementText(allowed, terms),
    allowed?.length !== shared?.length && 'Only some arm64 nodes run its 32-bit Arm code.',
    narrowingText(findings),
  );
  const labels = shared?.length ? labelsFor(shared) : undefined;
  return { reason: 'Placed', message, terms, tolerate: untolerated(pod, supported), labels };
}

/** `lost` is the first of the images that were given up on. */
export function giveUp(pod: Pod, findings: ImageResult[], lost: UnreadImage, fallback?: string): Ruling {
  const { error, attempts } = lost.failure;
  const rest = withoutUnread(pod, findings, fallback);
  return {
    ...rest,
    problem: warning('ArchAwareInspectionError', `${nameOf(lost)} cannot be inspected: ${error}.`),
    warn: true,
    withholdPreferences: rest.reason !== 'Fallback',
    labels: { ...rest.labels, 'image-inspect-error': '', 'image-inspect-error-count': String(attempts) },
    annotations: { 'image-inspect-error': error.slice(0, ERROR_LENGTH) },
  };
}

function withoutUnread(pod: Pod, findings: ImageResult[], fallback: string | undefined): Ruling {
  const allowed = allowedBy(findings);
  if (allowed?.length === 0) return fitNoNode(pod, findings);

  const fallen = fallback && (allowed?.includes(fallback) ?? true) ? fallBack(pod, fallback) : undefined;
  if (fallen) return fallen;

  const terms = allowed && withArchitectures(pod, allowed);
  if (!terms) return { reason: 'Uninspected', message: '' };
  const message = sentences(`Requires what its other images support: ${allowed.join(', ')}.`, narrowingText(findings));
  return { reason: 'Uninspected', message, terms };
}

/** Undefined if none of the pod's required terms takes an architecture. */
export function fallBack(pod: Pod, fallback: string): Ruling | undefined {
  const terms = withArchitectures(pod, [fallback]);
  const message = `Requires the fallback architecture, ${fallback}.`;
  return terms && { reason: 'Fallback', message, terms, labels: { 'fallback-arch': fallback } };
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

export const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');
