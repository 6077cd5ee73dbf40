# cluster-sizing. Cluster blue has outgrown its size; green's count fell, but only as its API server is down.
apiVersion: scheduling.hypershift.openshift.io/v1alpha1
kind: ClusterSizingConfiguration
metadata:
  name: cluster
  generation: 1
spec:
  sizes:
    - { name: small, criteria: { from: 0, to: 10 } }
    - { name: large, criteria: { from: 11 } }
status:
  conditions:
    - { type: ClusterSizingConfigurationValid, status: 'True', reason: AsExpected, observedGeneration: 1 }
---
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: blue
  namespace: clusters
  labels:
    hypershift.openshift.io/hosted-cluster-size: small
status:
  conditions:
    - { type: KubeAPIServerAvailable, status: 'True' }
    - type: ClusterSizeComputed
      status: 'True'
      reason: small
      message: The size class is small.
      lastTransitionTime: '2026-02-20T08:00:00Z'
---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: blue-0
  namespace: clusters
spec:
  clusterName: blue
  replicas: 14
---
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: green
  namespace: clusters
  labels:
    hypershift.openshift.io/hosted-cluster-size: large
status:
  conditions:
    - { type: KubeAPIServerAvailable, status: 'False' }
    - { type: ClusterSizeComputed, status: 'True', reason: large, lastTransitionTime: '2026-02-11T15:30:00Z' }
    - type: ClusterSizeTransitionPending
      status: 'False'
      reason: ClusterSizeTransitioned
      lastTransitionTime: '2026-02-11T15:30:00Z'
    - type: ClusterSizeTransitionRequired
      status: 'False'
      reason: AsExpected
      lastTransitionTime: '2026-02-11T15:30:00Z'
---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: green-0
  namespace: clusters
spec:
  clusterName: green
  autoScaling: { min: 2, max: 40 }
status:
  replicas: 0
