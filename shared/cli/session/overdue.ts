// Tells a hold that a running function would have ended by now from a rightful wait.
import type { Plan } from '../../sdk/contract.js';
import type { Session } from './session.js';

/** Covers a cold start, and the time for which a registry is waited for. */
const GRACE_MS = 60_000;

export const SEE_DOCTOR = 'Sluice is not running, or cannot write. To find out why: sluice doctor';

export const isOverdue = ({ hold, dueAt }: Plan, { now, knowsTime }: Session): boolean =>
  knowsTime && hold !== undefined && dueAt !== undefined && now - dueAt > GRACE_MS;
