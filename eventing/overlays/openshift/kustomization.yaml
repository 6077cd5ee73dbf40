# For OpenShift. `update-taint` starts work at once, and agrees with the machine-config controller.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../kubernetes
components:
  - ../../components/openshift-uids
  - ../../components/pod-placement-openshift
  - ../../components/static-pod-gate-openshift
  - ../../components/update-taint-openshift
  - ../../components/tuning
  # To take tuning over, turn the Node Tuning Operator off first. Then remove this line, and set the version below.
  - ../../components/tuning-standby
# configMapGenerator:
#   - name: sluice
#     namespace: sluice-system
#     behavior: merge
#     literals: [RELEASE_VERSION=4.22.0]

# Tuning without a version would stop every function at its next start. Copying the version fails the build instead.
replacements:
  - source: { kind: ConfigMap, name: sluice, fieldPath: data.RELEASE_VERSION }
    targets:
      - select: { kind: ConfigMap, name: sluice }
        fieldPaths: [data.RELEASE_VERSION]
