# For any cluster with Knative. Each function waits for you to opt something in: a gate, or a rule.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../components/pod-placement
  - ../../components/placement-validation
  - ../../components/static-pod-gate
  - ../../components/update-taint
