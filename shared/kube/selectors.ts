import { isRecord } from '../data/json.js';
import { isLabelKey, isLabelValue } from './names.js';
import type { Labels } from './objects.js';

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: Requirement[];
}

const requirementsOf = (selector: LabelSelector | undefined): Requirement[] => [
  ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [value] })),
  ...(selector?.matchExpressions ?? []),
];

export const isEmptySelector = (selector: LabelSelector | undefined): boolean => requirementsOf(selector).length === 0;

/** Why Kubernetes would refuse the selector, if it would. */
export function selectorFault(selector: LabelSelector | undefined): string | undefined {
  for (const { key, operator, values = [] } of requirementsOf(selector)) {
    const takesValues = operator === 'In' || operator === 'NotIn';
    if (!takesValues && operator !== 'Exists' && operator !== 'DoesNotExist') return `unknown operator "${operator}"`;
    if (!isLabelKey(key)) return `"${key}" is not a label key`;
    if (takesValues !== values.length > 0)
      return `${operator} on "${key}" ${takesValues ? 'needs' : 'takes no'} values`;
    const illegal = values.find((value) => !isLabelValue(value));
    if (illegal !== undefined) return `"${illegal}" is not a label value`;
  }
  return undefined;
}

/** An absent or empty selector matches everything. Check `selectorFault` first: this takes the selector as valid. */
export function matches(selector: LabelSelector | undefined, labels: Labels = {}): boolean {
  return requirementsOf(selector).every(({ key, operator, values = [] }) => {
    const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
    const listed = value !== undefined && values.includes(value);
    if (operator === 'In') return listed;
    if (operator === 'NotIn') return !listed;
    return operator === (value === undefined ? 'DoesNotExist' : 'Exists');
  });
}

/** The form that `kubectl -l` and a list's query take. */
export function selectorText(selector: LabelSelector | undefined): string {
  const term = ({ key, operator, values = [] }: Requirement) =>
    values.length ? `${key} ${operator.toLowerCase()} (${values.join()})` : `${operator === 'Exists' ? '' : '!'}${key}`;
  const equalities = Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
  return [...equalities, ...(selector?.matchExpressions ?? []).map(term)].join();
}

/** A term of the text form: `a`, `!a`, `a=b`, `a==b`, `a!=b`, `a in (b,c)` or `a notin (b,c)`. */
const TERM =
  /^(?:(!?)\s*([^\s!=()]+)|([^\s!=()]+)\s*(==?|!=)\s*([^\s!=()]*)|([^\s!=()]+)\s+(in|notin)\s*\(([^()]*)\))$/;

/** Reads the form that `kubectl -l` takes. Throws on anything that Kubernetes would refuse. */
export function parseSelector(text: string): LabelSelector {
  const terms = text.trim() ? text.split(/,(?![^()]*\))/) : [];
  const selector = { matchExpressions: terms.map((term) => parseTerm(term.trim())) };
  const fault = selectorFault(selector);
  if (fault) throw new Error(fault);
  return selector;
}

function parseTerm(term: string): Requirement {
  const [, not, bareKey, key, sign, value = '', setKey, word, list = ''] = TERM.exec(term) ?? [];
  if (bareKey) return { key: bareKey, operator: not ? 'DoesNotExist' : 'Exists' };
  if (key) return { key, operator: sign === '!=' ? 'NotIn' : 'In', values: [value] };
  if (!setKey) throw new Error(`"${term}" is not a label requirement`);
  return { key: setKey, operator: word === 'in' ? 'In' : 'NotIn', values: list.split(',').map((item) => item.trim()) };
}

/** The terms of a field selector such as `spec.nodeName=a,status.phase=Running`. Sluice selects by equality only. */
export const fieldTerms = (selector: string | undefined): [path: string, value: string][] =>
  (selector ? selector.split(',') : []).map((term) => {
    const [path = '', value = ''] = term.split(/==?/);
    return [path, value];
  });

/** The text at a dotted path. To a field selector, an absent field is empty. */
export function fieldOf(object: object, path: string): string {
  const value = path
    .split('.')
    .reduce<unknown>((parent, name) => (isRecord(parent) ? parent[name] : undefined), object);
  return typeof value === 'string' ? value : '';
}

export const matchesFields = (selector: string | undefined, object: object): boolean =>
  fieldTerms(selector).every(([path, value]) => fieldOf(object, path) === value);
