// All that differs between the machine-config operators of OpenShift's releases.

export type Rules = ReturnType<typeof rulesOf>;

/** A release that cannot be read counts as the oldest, of which least is claimed. */
export function rulesOf(release: string) {
  const [, major = 0, minor = 0] = (/^v?(\d+)\.(\d+)/.exec(release) ?? []).map(Number);
  const from = (x: number, y: number) => major > x || (major === x && minor >= y);
  const only = (holds: boolean, ...items: string[]) => (holds ? items : []);
  return {
    release,
    mergesWorkersFirst: from(4, 15),
    hasDisruptionPolicies: from(4, 17),
    hasDrainOverride: !from(4, 20),
    rendersNewLabelsLate: from(4, 22),
    hasStorageOverrides: from(5, 0),
    refusesRuncOnRhel10: from(5, 0),
    forbidsStaticPodPath: !from(4, 23),
    ignitionVersions: ['2.2.0', '3.0.0', '3.1.0', '3.2.0', '3.3.0', '3.4.0', ...only(from(4, 19), '3.5.0')],
    extensions: [
      ...['ipsec', 'kerberos', 'kernel-devel', 'sandboxed-containers', 'usbguard'],
      ...only(from(4, 18), 'sysstat'),
      ...only(from(4, 19), 'two-node-ha'),
      ...only(!from(4, 22), 'wasm'),
    ],
    /** The default node disruption policies, by action. `Special` drains or reloads, by what changes in the file. */
    defaultPolicies: {
      None: [PULL_SECRET_FILE, '/etc/nmstate/openshift'],
      Special: [REGISTRIES_FILE],
      Reload: [
        '/etc/containers/policy.json',
        '/etc/containers/registries.d',
        '/etc/machine-config-daemon/no-reboot/containers-gpg.pub',
        ...only(from(4, 18), '/etc/crio/policies'),
      ],
      Restart: [
        CA_BUNDLE_FILE,
        ...only(
          from(4, 22),
          '/etc/kubernetes/credential-providers',
          '/etc/systemd/system/kubelet.service.d/40-kubelet-crio-image-credential-provider.conf',
        ),
      ],
    },
  };
}

export const PULL_SECRET_FILE = '/var/lib/kubelet/config.json';
export const REGISTRIES_FILE = '/etc/containers/registries.conf';
export const CA_BUNDLE_FILE = '/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt';
