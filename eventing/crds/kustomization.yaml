# Apart from the overlays, so that uninstalling Sluice keeps your configs.
# Leave these out where the Multiarch Tuning Operator has installed its own: the fields are the same.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cluster-pod-placement-config.yaml
  - pod-placement-config.yaml
