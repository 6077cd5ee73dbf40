// The function's ConfigMap, and the entries that name static pods and DaemonSets.
import * as v from 'valibot';
import { oneOf } from '../../shared/data/one-of.js';
import { quote } from '../../shared/data/quote.js';
import { isDnsLabel, isDnsSubdomain } from '../../shared/kube/names.js';
import { splitKey } from '../../shared/kube/objects.js';
import { LABEL_SELECTOR } from '../../shared/kube/selector-schema.js';
import { parseAs } from '../../shared/kube/yaml-text.js';
import { CONDITION } from './gate.js';

export const CONFIG_NAME = 'static-pod-gate';

const DEFAULT_TIMEOUT_SECONDS = 300;
/** Thirty years: beyond it a deadline makes no difference, and may be no valid date. */
const LONGEST_TIMEOUT_SECONDS = 1e9;

export function isEntry(text: string): boolean {
  const { namespace = '', name } = splitKey(text);
  return isDnsLabel(namespace) && isDnsSubdomain(name);
}

/** Long enough to show any valid `namespace/name` in full. */
const QUOTED_LENGTH = 320;

const isNot = (text: string, what: string): string => `${quote(text, QUOTED_LENGTH)} is not ${what}`;

export const notAnEntry = (text: string): string => isNot(text, 'the namespace/name of a static pod');

const textThat = (isValid: (text: string) => boolean, fault: (text: string) => string) =>
  v.pipe(
    v.string(),
    v.check(isValid, ({ input }) => fault(input)),
  );

const STATIC_POD = textThat(isEntry, notAnEntry);
const DAEMON_SET = textThat(isEntry, (text) => isNot(text, 'the namespace/name of a DaemonSet'));
/** The API server's rule for a driver's name. */
const CSI_DRIVER = textThat(
  (text) => text.length <= 63 && isDnsSubdomain(text.toLowerCase()),
  (text) => isNot(text, 'the name of a CSI driver'),
);

const STATUSES = ['True', 'False', 'Unknown'] as const;

const NODE_CONDITION = v.strictObject(
  {
    type: v.pipe(
      textThat(
        (text) => /^[^\s=]{1,316}$/.test(text),
        (text) => isNot(text, 'the type of a condition'),
      ),
      v.notValue(CONDITION, 'the gate cannot wait for its own condition'),
    ),
    status: v.nullish(
      v.pipe(
        // Without quotes, YAML reads True and False as booleans.
        v.union([v.string(), v.boolean()], 'expected True, False or Unknown'),
        v.transform((status) => oneOf(STATUSES, String(status))),
        v.picklist(STATUSES, 'expected True, False or Unknown'),
      ),
      'True',
    ),
  },
  'expected a condition such as {type: example.com/GPUReady}',
);

const RULE = v.pipe(
  v.custom<unknown>((value) => !Array.isArray(value), 'expected a rule, found a list'),
  v.strictObject({
    nodeSelector: v.nullish(LABEL_SELECTOR, {}),
    pods: v.nullish(v.array(STATIC_POD), []),
    daemonSets: v.nullish(v.array(DAEMON_SET), []),
    csiDrivers: v.nullish(v.array(CSI_DRIVER), []),
    conditions: v.nullish(v.array(NODE_CONDITION), []),
    machineConfig: v.nullish(v.boolean(), false),
  }),
);

export type Rule = v.InferOutput<typeof RULE>;

export interface Config {
  rules: Rule[];
  /** Why `rules` cannot be read. There is no default for it: nodes that depend on the rules stay unresolved. */
  rulesFault?: string;
  timeoutSeconds: number;
  onTimeout: 'Release' | 'Hold';
  /** All that is wrong with the ConfigMap. */
  faults: string[];
}

export function parseConfig(configMap: { data?: Record<string, string | undefined> } | undefined): Config {
  const config: Config = { rules: [], timeoutSeconds: DEFAULT_TIMEOUT_SECONDS, onTimeout: 'Release', faults: [] };
  const { rules, timeoutSeconds, onTimeout } = configMap?.data ?? {};
  const inKey = (key: string, problem: string) => `ConfigMap ${CONFIG_NAME}, key ${key}: ${problem}`;

  try {
    if (rules) config.rules = parseAs(v.nullish(v.array(RULE, 'expected a list of rules'), []), rules);
  } catch (error) {
    config.rulesFault = inKey('rules', (error as Error).message);
    config.faults.push(config.rulesFault);
  }

  const seconds = timeoutSeconds?.trim() ?? String(config.timeoutSeconds);
  if (/^\d+$/.test(seconds) && Number(seconds) > 0) {
    config.timeoutSeconds = Math.min(Number(seconds), LONGEST_TIMEOUT_SECONDS);
  } else {
    const problem = `${quote(seconds, QUOTED_LENGTH)} is not a positive integer; using ${config.timeoutSeconds}`;
    config.faults.push(inKey('timeoutSeconds', problem));
  }

  const action = onTimeout?.trim() ?? config.onTimeout;
  const chosen = oneOf(['Release', 'Hold'], action);
  if (chosen) config.onTimeout = chosen;
  else
    config.faults.push(
      inKey('onTimeout', `${quote(action, QUOTED_LENGTH)} is neither Release nor Hold; using Release`),
    );
  return config;
}
