import type { Plan } from '../../shared/sdk/contract.js';
import type { NoTarget } from './target.js';

export type Reason =
  // The installation and its configuration
  | 'NotInstalled'
  | 'ConfigurationMissing'
  | 'ConfigurationInvalid'
  | 'ConfigurationValid'
  // A namespace, and the window as a whole
  | 'ClustersWoken'
  | 'WindowCounted'
  // A cluster that stays as it is
  | 'Gone'
  | 'Terminating'
  | 'Paused'
  | 'Steady'
  | 'LabelCorrected'
  | NoTarget['reason']
  // A cluster that is to move
  | 'TransitionDelayNotElapsed'
  | 'SlotRequested'
  | 'ConcurrencyLimitReached'
  | 'RedisUnavailable'
  | 'WindowSettling'
  | 'Sized'
  | 'Resized';

export type SizingPlan = Plan<Reason>;
