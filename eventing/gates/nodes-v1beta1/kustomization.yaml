# The same gate for Kubernetes 1.34 and 1.35, whose API server needs
#   --feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../nodes
patches:
  - target: { group: admissionregistration.k8s.io, name: sluice-node-gate }
    patch: |
      - { op: replace, path: /apiVersion, value: admissionregistration.k8s.io/v1beta1 }
