// Rules stand in for pools on clusters that have none: a ConfigMap says what the nodes that it selects should run.
import { oneOf } from '../../shared/data/one-of.js';
import { quote } from '../../shared/data/quote.js';
import { isTrue } from '../../shared/kube/conditions.js';
import type { ConfigMap, Node } from '../../shared/kube/kinds.js';
import { isLabelKey } from '../../shared/kube/names.js';
import { LABEL_SELECTOR } from '../../shared/kube/selector-schema.js';
import { isEmptySelector, matches, parseSelector, type LabelSelector } from '../../shared/kube/selectors.js';
import { parseAs } from '../../shared/kube/yaml-text.js';
import { OUTDATED, type TaintDecision } from './marks.js';
import { highest, isAsNew, isTarget, meets } from './versions.js';

export const RULE_LABEL = 'kube-sluice.dev/update-taint=rule';
export const NEWEST = 'newest';

const NODE_INFO = ['kubeletVersion', 'osImage', 'kernelVersion'] as const;
const LONGEST_SELECTOR = 16_384;

export interface Rule {
  configMap: ConfigMap;
  selector: LabelSelector;
  source: string;
  /** The source's value on a node; empty if it has none. */
  read(node: Node): string;
  target: string;
}

export interface Rules {
  valid: Rule[];
  malformed: { configMap: ConfigMap; message: string }[];
}

/** By rule name, for rules whose target is `newest`. Empty while the rule selects no Ready node with a version. */
export type Newest = Record<string, string>;

export function parseRules(configMaps: ConfigMap[]): Rules {
  const rules: Rules = { valid: [], malformed: [] };
  for (const configMap of configMaps) {
    try {
      rules.valid.push(parseRule(configMap));
    } catch (error) {
      const message = `Rule ${configMap.metadata.name} is malformed: ${(error as Error).message}`;
      rules.malformed.push({ configMap, message });
    }
  }
  return rules;
}

function parseRule(configMap: ConfigMap): Rule {
  const required = (key: string): string => {
    const value = configMap.data?.[key]?.trim();
    if (!value) throw new Error(`${key} is required`);
    return value;
  };
  const selector = selectorFrom(required('nodeSelector'));
  const source = oneOf(NODE_INFO, required('source')) ?? required('source').replace(/^label:/i, 'label:');
  const target = oneOf([NEWEST], required('target')) ?? required('target');
  const read = readerOf(source);
  if (target === NEWEST && source !== 'kubeletVersion') throw new Error('target newest needs source kubeletVersion');
  if (source === 'kubeletVersion' && target !== NEWEST && !isTarget(target)) {
    throw new Error(`target must be a version such as v1.34.3 or v1.34, or ${NEWEST}, not ${quote(target)}`);
  }
  return { configMap, selector, source, read, target };
}

function selectorFrom(text: string): LabelSelector {
  try {
    if (text.length > LONGEST_SELECTOR) throw new Error(`longer than ${LONGEST_SELECTOR} characters`);
    // A `:` or `{` means YAML: the form that `kubectl -l` takes has neither.
    const selector = /[:{]/.test(text) ? parseAs(LABEL_SELECTOR, text) : parseSelector(text);
    if (isEmptySelector(selector)) throw new Error('must not be empty');
    return selector;
  } catch (error) {
    throw new Error(`nodeSelector: ${(error as Error).message}`, { cause: error });
  }
}

function readerOf(source: string): Rule['read'] {
  const field = NODE_INFO.find((name) => name === source);
  if (field) return (node) => node.status?.nodeInfo?.[field] ?? '';

  const key = source.startsWith('label:') ? source.slice('label:'.length) : '';
  if (isLabelKey(key)) return ({ metadata: { labels = {} } }) => (Object.hasOwn(labels, key) && labels[key]) || '';
  throw new Error(`source must be ${NODE_INFO.join(', ')} or label:KEY, not ${quote(source)}`);
}

export const nameOf = (rule: Rule): string => rule.configMap.metadata.name;

export const selects = (rule: Rule, node: Node): boolean => matches(rule.selector, node.metadata.labels);

/** For each rule whose target is `newest`: the highest version in `nodes` and in `known`, from an earlier pass. */
export function newestAmong(rules: Rule[], nodes: Node[], known: Newest = {}): Newest {
  const entries = rules
    .filter(({ target }) => target === NEWEST)
    .map((rule): [string, string] => {
      const running = nodes
        .filter((node) => isTrue(node, 'Ready') && selects(rule, node))
        .map((node) => rule.read(node));
      return [nameOf(rule), highest([...running, known[nameOf(rule)] ?? '']) ?? ''];
    });
  return Object.fromEntries(entries);
}

export const targetOf = (rule: Rule, newest: Newest): string =>
  rule.target === NEWEST ? (newest[nameOf(rule)] ?? '') : rule.target;

export function isBehind(rule: Rule, node: Node, newest: Newest): boolean {
  const value = rule.read(node);
  const target = targetOf(rule, newest);
  if (value === '' || target === '') return false;
  if (rule.source !== 'kubeletVersion') return value !== target;
  return !(rule.target === NEWEST ? isAsNew(value, target) : meets(value, target));
}

export type RuleReason = 'Outdated' | 'MalformedRule' | 'UpToDate' | 'NoRule';

export function ruleDecision(node: Node, { valid, malformed }: Rules, newest: Newest): TaintDecision<RuleReason> {
  const selecting = valid.filter((rule) => selects(rule, node));
  const rule = selecting.find((each) => isBehind(each, node, newest));
  if (rule) {
    const message = `Has ${rule.source} ${rule.read(node)}; rule ${nameOf(rule)} wants ${targetOf(rule, newest)}.`;
    return { reason: 'Outdated', message, add: [OUTDATED], remove: [] };
  }
  // Keep the taint while a rule is unreadable, as that rule may be the one that asked for it.
  if (malformed[0]) return { reason: 'MalformedRule', message: `${malformed[0].message}.`, add: [], remove: [] };
  if (!selecting.length) return { reason: 'NoRule', message: 'No rule selects the node.', add: [], remove: [OUTDATED] };
  const message = `Is not behind rule ${selecting.map(nameOf).join(' or ')}.`;
  return { reason: 'UpToDate', message, add: [], remove: [OUTDATED] };
}
