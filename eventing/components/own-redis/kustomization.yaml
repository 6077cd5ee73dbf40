# Leaves the shipped Redis out. Create Secret `sluice-redis` yourself, with the key `url`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { labelSelector: app.kubernetes.io/name=sluice-redis }
    patch: '{ $patch: delete, apiVersion: v1, kind: Any, metadata: { name: any } }'
