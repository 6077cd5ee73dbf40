# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") .Values.alerts) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: sluice
  namespace: {{ .Release.Namespace | quote }}
spec:
  groups:
    - name: sluice-held
      rules:
        - alert: SluicePodsGated
          expr: max(scheduler_pending_pods{queue="gated"}) > 0
          for: 4m
          labels:
            severity: warning
          annotations:
            summary: Pods have been gated for 4 minutes. Run `sluice status`; `sluice release --pods` frees them.
        - alert: SluiceNodeHeld
          expr: max by (node) (kube_node_spec_taint{key=~".*kube-sluice.*static-pods.*"})
          for: 20m
          labels:
            severity: warning
          annotations:
            summary: Node {{`{{`}} $labels.node }} is still held. Run `sluice explain node/{{`{{`}} $labels.node }}`.
        - alert: SluiceRolloutStuck
          expr: |-
            count(max by (node) (
              kube_node_spec_taint{key=~"UpdateInProgress|kube-sluice.dev/(updating|outdated)", effect="PreferNoSchedule"}
            ))
            unless count(
              max by (node) (max_over_time(
                kube_node_spec_taint{key=~"UpdateInProgress|kube-sluice.dev/(updating|outdated)", effect="PreferNoSchedule"}[5m]
              ))
              unless max by (node) (
                kube_node_spec_taint{key=~"UpdateInProgress|kube-sluice.dev/(updating|outdated)", effect="PreferNoSchedule"}
              )
            )
          for: 2h
          labels:
            severity: warning
          annotations:
            summary: No node has finished its update for 2 hours, with {{`{{`}} $value }} to go. Run `sluice status`.
        - alert: SluiceSizeChangeStuck
          expr: max by (namespace, name) (sluice_hostedcluster_condition{type="ClusterSizeTransitionPending"}) == 1
          for: 2h
          labels:
            severity: warning
          annotations:
            summary: A size change has waited for 2 hours. Run `sluice explain hc/{{`{{`}} $labels.namespace }}/{{`{{`}} $labels.name }}`.
        - alert: SluiceTuningChangeStuck
          expr: |-
            max by (name) (sluice_performanceprofile_condition{type=~"Progressing|Degraded"}) == 1
            or count by (name) (sluice_performanceprofile_deletion_timestamp)
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: A tuning change has been stuck for 30 minutes. Run `sluice explain performanceprofile/{{`{{`}} $labels.name }}`.
        - alert: SluiceSafetyNetFailing
          expr: |-
            time() - (
              max by (namespace, cronjob) (kube_cronjob_status_last_successful_time{cronjob=~"sluice-(node-)?safety-net"})
              or max by (namespace, cronjob) (kube_cronjob_created{cronjob=~"sluice-(node-)?safety-net"})
            ) > 20 * 60
          labels:
            severity: warning
          annotations:
            summary: The safety net has not succeeded for 20 minutes. Check its image and its last Job.
    - name: sluice-delivery
      rules:
        - alert: SluiceSourceDown
          expr: |-
            max by (namespace, deployment) (
              kube_deployment_status_replicas_available{deployment=~"apiserversource-sluice-.*"}
            ) == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Adapter {{`{{`}} $labels.deployment }} is down, so its changes wait for the resync. Read its log.
        - alert: SluiceSourceRestarting
          expr: |-
            max by (namespace, pod) (
              increase(kube_pod_container_status_restarts_total{pod=~"apiserversource-sluice-.*"}[30m])
            ) > 2.5
          labels:
            severity: warning
          annotations:
            summary: Adapter {{`{{`}} $labels.pod }} keeps restarting, and loses events each time. Read its log.
        - alert: SluiceSourcesMissing
          expr: absent(kube_deployment_status_replicas_available{deployment=~"apiserversource-sluice-.*"})
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: No source has an adapter, or kube-state-metrics is not scraped. Run `sluice doctor`.
        - alert: SluiceNotWaking
          expr: |-
            max by (namespace) (
              max_over_time(kube_deployment_status_replicas_available{deployment=~"sluice-[0-9]+-deployment"}[35m])
            ) == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Sluice has missed two resyncs. Check Knative's ping adapter, activator and ingress.
    - name: sluice-pods
      rules:
        - alert: SluiceCannotStart
          expr: |-
            max by (namespace) (kube_deployment_spec_replicas{deployment=~"sluice-[0-9]+-deployment"}) > 0
            unless
            max by (namespace) (kube_deployment_status_replicas_available{deployment=~"sluice-[0-9]+-deployment"}) > 0
          for: 3m
          labels:
            severity: critical
          annotations:
            summary: Sluice is wanted and no pod is ready. A bad setting is the last line of the pod's log.
        - alert: SluiceRedisDown
          expr: max by (namespace) (kube_deployment_status_replicas_available{deployment="sluice-redis"}) == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Redis is down. Pods are still placed; sizing and tuning wait.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-state-metrics
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters]
    verbs: [list, watch]
  - apiGroups: [performance.openshift.io]
    resources: [performanceprofiles]
    verbs: [list, watch]
{{- end }}
