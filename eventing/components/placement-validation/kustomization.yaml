# Refuses ambiguous placement configs, with no webhook to keep awake. The function copes with any that get through.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - distinct-architectures.yaml
  - distinct-priorities.yaml
