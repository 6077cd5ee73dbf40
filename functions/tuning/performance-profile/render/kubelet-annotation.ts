// The annotation that holds a KubeletConfiguration for ours to start from.
import { isRecord } from '../../../../shared/data/json.js';
import { compareText, type Metadata } from '../../../../shared/kube/objects.js';
import { RenderError } from './error.js';
import type { Features } from './features.js';
import { kubeletFaults } from './kubelet-fields.js';

export const KUBELET_ANNOTATION = 'kubeletconfig.experimental';

type TextMap =
  | 'evictionHard'
  | 'evictionSoft'
  | 'evictionSoftGracePeriod'
  | 'kubeReserved'
  | 'systemReserved'
  | 'cpuManagerPolicyOptions';

/** Typed where we read it. */
export type KubeletSettings = Record<string, unknown> &
  Partial<Record<TextMap, Record<string, string>>> & { reservedMemory?: unknown[] };

/** Several times as deep as any kubelet setting. */
const DEEPEST = 20;

export const annotationError = (problem: string): RenderError =>
  new RenderError('ComponentCreationFailed', `annotation ${KUBELET_ANNOTATION}: ${problem}`);

export function annotatedSettings({ annotations }: Metadata, { upTo422 }: Features): KubeletSettings {
  const settings = normalized(parse(annotations?.[KUBELET_ANNOTATION] ?? '{}'), 0);
  if (!isRecord(settings)) throw annotationError('must be a JSON object');
  const [fault] = kubeletFaults(settings, upTo422);
  if (fault) throw annotationError(fault);
  return settings;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own words differ between Node releases, and this message goes into the status.
    throw annotationError('is not valid JSON');
  }
}

/** Sorted and without nulls, so that the same meaning gives the same text, and is read back as it was written. */
function normalized(value: unknown, depth: number): unknown {
  if (depth > DEEPEST) throw annotationError(`is nested more than ${DEEPEST} deep`);
  if (typeof value === 'number') {
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER) throw annotationError('has a number too large to keep exactly');
    return value === 0 ? 0 : value;
  }
  if (Array.isArray(value)) return value.map((item) => normalized(item, depth + 1));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, item]) => item !== null)
      .sort(([a], [b]) => compareText(a, b))
      .map(([key, item]) => [key, normalized(item, depth + 1)]),
  );
}
