// What `kube-sluice/testing` exports.
export { MemoryWorld } from './memory-world.js';
