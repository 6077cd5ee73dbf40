# The node gate for a cluster without MutatingAdmissionPolicy. Beside `pods-webhook`, which has the server already,
# use only the folders `configuration` and `../node-safety-net`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - configuration
  - ../webhook
  - ../node-safety-net
