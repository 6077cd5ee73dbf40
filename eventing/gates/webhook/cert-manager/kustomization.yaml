# cert-manager writes the Secret and the `caBundle`, so the server needs no right to write.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [certificate.yaml]
patches:
  - target: { kind: Secret, name: sluice-gate }
    patch: '{ $patch: delete, apiVersion: v1, kind: Any, metadata: { name: any } }'
  - target: { name: sluice-gate-write }
    patch: '{ $patch: delete, apiVersion: v1, kind: Any, metadata: { name: any } }'
  - target: { kind: Deployment, name: sluice-gate }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/env/-, value: { name: GATE_CERTIFICATE, value: external } }
  - target: { kind: MutatingWebhookConfiguration, labelSelector: app.kubernetes.io/part-of=sluice }
    patch: |
      - op: add
        path: /metadata/annotations
        value: { cert-manager.io/inject-ca-from: sluice-system/sluice-gate }
