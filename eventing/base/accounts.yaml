apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice
  namespace: sluice-system
---
# The sources' adapters only watch.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-sources
  namespace: sluice-system
