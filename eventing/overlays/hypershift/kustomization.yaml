# For a HyperShift management cluster whose own sizing controller is off (no ENABLE_SIZE_TAGGING).
# If it is on, add `dry-run` as the last component. On plain Kubernetes, remove `openshift-uids`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../components/openshift-uids
  - ../../components/cluster-sizing
