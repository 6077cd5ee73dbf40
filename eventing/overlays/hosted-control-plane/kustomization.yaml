# Tuning for one hosted cluster. Make a copy for each, with its own namespace and version.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: clusters-example
resources:
  - ../../base
  - network.yaml
components:
  - ../../components/openshift-uids
  - ../../components/tuning-hypershift
  # Remove this only once the control plane's own Node Tuning Operator is off.
  - ../../components/dry-run
configMapGenerator:
  - name: sluice
    namespace: sluice-system
    behavior: merge
    literals:
      - RELEASE_VERSION=4.22.0
      # The func.yaml in this folder mounts it.
      - KUBECONFIG=/etc/hosted/kubeconfig
patches:
  # The namespace is HyperShift's.
  - target: { kind: Namespace }
    patch: '{ $patch: delete, apiVersion: v1, kind: Namespace, metadata: { name: any } }'
  # Deleting one copy must not take a cluster-wide object from the others, and tuning holds no pod.
  - target: { kind: PriorityClass }
    patch: '{ $patch: delete, apiVersion: v1, kind: Any, metadata: { name: any } }'
  - target: { group: admissionregistration.k8s.io }
    patch: '{ $patch: delete, apiVersion: v1, kind: Any, metadata: { name: any } }'
  - target: { kind: Deployment, name: sluice-redis }
    patch: '[{ "op": "remove", "path": "/spec/template/spec/priorityClassName" }]'
