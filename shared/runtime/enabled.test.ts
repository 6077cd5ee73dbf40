import { expect, test } from 'vitest';
import { selectFunctions } from './enabled.js';
import { Settings } from '../sdk/settings.js';

const define = (name, group) => ({
  name,
  group,
  declare: () => ({}),
  create: (settings) => ({ release: group && settings.required('VERSION') }),
});
const DEFINITIONS = [define('one-thing'), define('other'), define('left', 'pair'), define('right', 'pair')];
const select = (env) => selectFunctions(DEFINITIONS, new Settings(env));
const enabled = (env) => select(env).running.map(({ name }) => name);

test.each([
  [{}, ['one-thing', 'other']],
  [{ VERSION: '1' }, ['one-thing', 'other', 'left', 'right']],
  [{ K_SERVICE: 'sluice' }, []],
  [{ K_SERVICE: 'sluice', ENABLE_ONE_THING: 'true', ENABLE_OTHER: 'false' }, ['one-thing']],
  [{ ENABLE_OTHER: 'false' }, ['one-thing']],
  [{ FUNCTIONS: ' Other, ', ENABLE_ONE_THING: 'true' }, ['other']],
])('%j enables %j', (env, names) => {
  expect(enabled(env)).toEqual(names);
});

test.each([
  [{ FUNCTIONS: 'one-thing,left', VERSION: '1' }, ['left'], /^FUNCTIONS must enable right/],
  [{ ENABLE_LEFT: 'true', VERSION: '1' }, ['left'], /^ENABLE_RIGHT must enable right/],
  [{ FUNCTIONS: 'one-thing,left,right' }, ['left', 'right'], /^VERSION is required$/],
  [{ ENABLE_OTHER: 'yes' }, ['other'], /^ENABLE_OTHER must be one of true, false, not "yes"$/],
])('%j stops only %j', (given, names, cause) => {
  const env = { ENABLE_ONE_THING: 'true', ...given };
  expect(select(env).stopped).toEqual([{ names, cause: expect.stringMatching(cause), harmless: false }]);
  expect(enabled(env)).toEqual(['one-thing']);
});

test('an unknown name in FUNCTIONS is an error, and the known ones are still found', () => {
  const env = { FUNCTIONS: 'othre,one-thing' };
  expect([select(env).error.message, enabled(env)]).toEqual([
    expect.stringMatching(/^FUNCTIONS names "othre"/),
    ['one-thing'],
  ]);
});

test('a namespace that cannot be is refused in one line', () => {
  expect(() => select({ POD_NAMESPACE: 'Two\nLines' })).toThrow(
    /^POD_NAMESPACE must be a namespace name, not "Two\\nLines"$/,
  );
});
