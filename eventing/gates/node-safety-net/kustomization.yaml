# Opens gated nodes that are past their deadline, whatever has become of Knative, Redis or the function.
# Point `kube-sluice` at the image that `npm run image` pushed, with `kubectl set image` or kustomize's `images:`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sluice-system
labels:
  - pairs:
      app.kubernetes.io/part-of: sluice
      app.kubernetes.io/component: node-safety-net
    includeTemplates: true
resources:
  - account.yaml
  - cron-job.yaml
