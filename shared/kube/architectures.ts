/** The architectures that a placement config may name and that have a pod label. An image may have others. */
export const ARCHITECTURES = ['amd64', 'arm64', 'ppc64le', 's390x'] as const;
