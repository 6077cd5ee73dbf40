# The file for kube-state-metrics' --custom-resource-state-config-file. Bind its account to state-metrics-role.yaml.
# A condition's metric is 1 while it is True.
kind: CustomResourceStateMetrics
spec:
  resources:
    - groupVersionKind: { group: hypershift.openshift.io, version: v1beta1, kind: HostedCluster }
      metricNamePrefix: sluice
      labelsFromPath:
        namespace: [metadata, namespace]
        name: [metadata, name]
      metrics:
        - name: hostedcluster_condition
          help: The conditions of a HostedCluster.
          each:
            type: Gauge
            gauge:
              path: [status, conditions]
              labelsFromPath: { type: [type] }
              valueFrom: [status]
    - groupVersionKind: { group: performance.openshift.io, version: v2, kind: PerformanceProfile }
      metricNamePrefix: sluice
      labelsFromPath:
        name: [metadata, name]
      metrics:
        - name: performanceprofile_condition
          help: The conditions of a PerformanceProfile.
          each:
            type: Gauge
            gauge:
              path: [status, conditions]
              labelsFromPath: { type: [type] }
              valueFrom: [status]
        - name: performanceprofile_deletion_timestamp
          help: When the deletion of a PerformanceProfile began.
          each:
            type: Gauge
            gauge:
              path: [metadata, deletionTimestamp]
