# One small Redis that keeps nothing on disk: a resync rebuilds it. The component `own-redis` leaves it out.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sluice-system
labels:
  - pairs:
      app.kubernetes.io/name: sluice-redis
    includeSelectors: true
resources: [secret.yaml, deployment.yaml, network.yaml]
configMapGenerator:
  - name: sluice-redis
    options: { disableNameSuffixHash: true }
    files: [password.mjs]
