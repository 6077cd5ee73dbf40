apiVersion: v2
name: sluice
description: Knative functions that hold a change back until the Kubernetes cluster is ready for it
type: application
version: 0.2.0
appVersion: 0.2.0
# The `-0` admits versions such as v1.34.2-eks-1, which count as prereleases.
kubeVersion: '>=1.30.0-0'
