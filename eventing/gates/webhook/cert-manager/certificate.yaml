apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: sluice-gate
  namespace: sluice-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: sluice-gate
  namespace: sluice-system
spec:
  secretName: sluice-gate
  dnsNames: [sluice-gate.sluice-system.svc]
  # A renewal changes the `caBundle` a moment before the server follows, so renewals are kept rare.
  duration: 8760h0m0s
  privateKey: { algorithm: ECDSA, rotationPolicy: Always }
  issuerRef: { kind: Issuer, name: sluice-gate }
