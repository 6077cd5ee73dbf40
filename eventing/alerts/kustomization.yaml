# Needs the Prometheus Operator, kube-state-metrics, and a scrape of the scheduler.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sluice-system
resources: [rules.yaml, state-metrics-role.yaml]
