// Everything that the package exports, for the report of its types.
export * from '../../functions/cli.js';
export * from '../../functions/server.js';
export * from '../../shared/sdk/index.js';
export * from '../../shared/testing/index.js';
