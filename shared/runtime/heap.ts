import { setFlagsFromString } from 'node:v8';

/** Left alone, V8 grows both generations of its heap in the first burst, for 40 MB more and no more speed. */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
}
