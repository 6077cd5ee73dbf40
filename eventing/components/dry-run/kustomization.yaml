# Logs every plan and writes nothing. List it last: it acts on the components before it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: sluice
    namespace: sluice-system
    behavior: merge
    literals: [DRY_RUN=true]
patches:
  # Emptied and not left out, so that applying this over a live install takes the rights away.
  - target: { labelSelector: kube-sluice.dev/access=write }
    patch: '[{ "op": "replace", "path": "/rules", "value": [] }]'
  # A dry run cannot park its timer, so this does: on the 30th of February.
  - target: { kind: PingSource, name: sluice-timer }
    patch: '[{ "op": "add", "path": "/spec/schedule", "value": "0 0 0 30 2 *" }]'
