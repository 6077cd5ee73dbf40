import * as v from 'valibot';
import { oneOf } from '../data/one-of.js';
import { selectorFault, type LabelSelector } from './selectors.js';

const operator = v.pipe(
  v.string(),
  v.transform((text) => oneOf(['In', 'NotIn', 'Exists', 'DoesNotExist'], text) ?? text),
);
const requirement = v.strictObject({ key: v.string(), operator, values: v.optional(v.array(v.string())) });

const notList = v.custom<unknown>((value) => !Array.isArray(value), 'expected a map, found a list');

/** A selector that no API server has checked. It is strict, as one with a misspelt field would select everything. */
export const LABEL_SELECTOR: v.GenericSchema<unknown, LabelSelector> = v.pipe(
  notList,
  v.strictObject({
    matchLabels: v.optional(v.pipe(notList, v.record(v.string(), v.string()))),
    matchExpressions: v.optional(v.array(requirement)),
  }),
  v.check(
    (selector) => !selectorFault(selector),
    ({ input }) => selectorFault(input) ?? '',
  ),
);
