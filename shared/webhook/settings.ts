import { connectOwn, processSettings } from '../runtime/server-settings.js';
import type { Settings } from '../sdk/settings.js';

/** Beside 443, the only port that a private GKE control plane may reach. */
const DEFAULT_PORT = 10_250;

export function gateSettings(settings: Settings) {
  const { namespace, address, logLevel } = processSettings(settings);
  return {
    namespace,
    address,
    logLevel,
    port: settings.integer('PORT', DEFAULT_PORT, { min: 0, max: 65_535 }),
    external: settings.choice('GATE_CERTIFICATE', ['self-issued', 'external'], 'self-issued') === 'external',
    client: connectOwn(settings),
  };
}
