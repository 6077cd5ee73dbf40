# A made-up cluster in which every function has something to say. Try it with no cluster and no network:
#   sluice plan -f eventing/examples/snapshot
# Its times fit --at 2026-03-02T10:00:00Z. These files are to be read, not applied.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice
  namespace: sluice-system
data:
  FUNCTIONS: pod-placement,static-pod-gate,update-taint,cluster-sizing,tuned-profile,bootcmdline,performance-profile
  RELEASE_VERSION: 4.22.0
