# The pod gate for Kubernetes 1.36 and later. It acts once a ClusterPodPlacementConfig exists.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - policy.yaml
  - ../safety-net
