/** The stock operator. Its Deployment's place depends on the platform. */
export const NODE_TUNING_OPERATOR = { name: 'the Node Tuning Operator', deployment: 'cluster-node-tuning-operator' };
