# For `promtool test rules`, beside a rules.yaml that holds the `spec` of eventing/alerts/rules.yaml.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: pods that stay gated fire, and a short burst or unschedulable pods do not
    interval: 1m
    input_series:
      - series: scheduler_pending_pods{queue="gated", instance="leader"}
        values: 0 40 40 0x6 3x10
      - series: scheduler_pending_pods{queue="gated", instance="standby"}
        values: '0x20'
      - series: scheduler_pending_pods{queue="unschedulable", instance="leader"}
        values: '9x20'
    alert_rule_test:
      - { eval_time: 2m, alertname: SluicePodsGated, exp_alerts: [] }
      - { eval_time: 8m, alertname: SluicePodsGated, exp_alerts: [] }
      - eval_time: 15m
        alertname: SluicePodsGated
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Pods have been gated for 4 minutes. Run `sluice status`; `sluice release --pods` frees them.

  - name: a node that stays held fires, and other taints do not
    interval: 1m
    input_series:
      - series: kube_node_spec_taint{node="a", key="kube-sluice.dev/static-pods-pending"}
        values: '1x30'
      - series: kube_node_spec_taint{node="b", key="dedicated"}
        values: '1x30'
    alert_rule_test:
      - { eval_time: 15m, alertname: SluiceNodeHeld, exp_alerts: [] }
      - eval_time: 25m
        alertname: SluiceNodeHeld
        exp_alerts:
          - exp_labels: { severity: warning, node: a }
            exp_annotations:
              summary: Node a is still held. Run `sluice explain node/a`.

  - name: a rollout fires two hours after its last node finished, and a swap of taints is no progress
    interval: 1m
    input_series:
      - series: kube_node_spec_taint{node="a", key="kube-sluice.dev/updating", effect="PreferNoSchedule"}
        values: 1x90 stale
      - series: kube_node_spec_taint{node="b", key="UpdateInProgress", effect="PreferNoSchedule"}
        values: 1x150 stale
      - series: kube_node_spec_taint{node="b", key="kube-sluice.dev/updating", effect="PreferNoSchedule"}
        values: _x151 1x100 stale
      - series: kube_node_spec_taint{node="c", key="kube-sluice.dev/outdated", effect="PreferNoSchedule"}
        values: '1x300'
    alert_rule_test:
      - { eval_time: 130m, alertname: SluiceRolloutStuck, exp_alerts: [] }
      - { eval_time: 205m, alertname: SluiceRolloutStuck, exp_alerts: [] }
      - eval_time: 220m
        alertname: SluiceRolloutStuck
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: No node has finished its update for 2 hours, with 2 to go. Run `sluice status`.
      - { eval_time: 260m, alertname: SluiceRolloutStuck, exp_alerts: [] }

  - name: taints that are not ours are no rollout
    interval: 1m
    input_series:
      - series: kube_node_spec_taint{node="a", key="UpdateInProgress", effect="NoSchedule"}
        values: '1x150'
      - series: kube_node_spec_taint{node="b", key="spot", effect="PreferNoSchedule"}
        values: '1x150'
    alert_rule_test:
      - { eval_time: 140m, alertname: SluiceRolloutStuck, exp_alerts: [] }

  - name: a size change that waits for two hours fires, whatever it waits for, and one that is made does not
    interval: 1m
    input_series:
      - series: sluice_hostedcluster_condition{namespace="clusters", name="blog", type="ClusterSizeTransitionPending"}
        values: 0x9 1x150
      - series: sluice_hostedcluster_condition{namespace="clusters", name="shop", type="ClusterSizeTransitionPending"}
        values: 1x100 0x60
      - series: sluice_hostedcluster_condition{namespace="clusters", name="shop", type="ClusterSizeComputed"}
        values: '1x160'
    alert_rule_test:
      - { eval_time: 125m, alertname: SluiceSizeChangeStuck, exp_alerts: [] }
      - eval_time: 135m
        alertname: SluiceSizeChangeStuck
        exp_alerts:
          - exp_labels: { severity: warning, namespace: clusters, name: blog }
            exp_annotations:
              summary: A size change has waited for 2 hours. Run `sluice explain hc/clusters/blog`.

  - name: a profile that is held and then degraded fires, and one that becomes available does not
    interval: 1m
    input_series:
      - series: sluice_performanceprofile_condition{name="radio", type="Progressing"}
        values: 1x19 0x30
      - series: sluice_performanceprofile_condition{name="radio", type="Degraded"}
        values: 0x19 1x30
      - series: sluice_performanceprofile_condition{name="edge", type="Progressing"}
        values: 1x9 0x40
      - series: sluice_performanceprofile_condition{name="edge", type="Available"}
        values: 0x9 1x40
    alert_rule_test:
      - { eval_time: 25m, alertname: SluiceTuningChangeStuck, exp_alerts: [] }
      - eval_time: 45m
        alertname: SluiceTuningChangeStuck
        exp_alerts:
          - exp_labels: { severity: warning, name: radio }
            exp_annotations:
              summary: A tuning change has been stuck for 30 minutes. Run `sluice explain performanceprofile/radio`.

  - name: a profile whose deletion hangs fires
    interval: 1m
    input_series:
      - series: sluice_performanceprofile_deletion_timestamp{name="radio"}
        values: '1x40'
    alert_rule_test:
      - { eval_time: 25m, alertname: SluiceTuningChangeStuck, exp_alerts: [] }
      - eval_time: 35m
        alertname: SluiceTuningChangeStuck
        exp_alerts:
          - exp_labels: { severity: warning, name: radio }
            exp_annotations:
              summary: A tuning change has been stuck for 30 minutes. Run `sluice explain performanceprofile/radio`.

  - name: the safety net of the nodes fires, though that of the pods succeeds
    interval: 1m
    input_series:
      - series: kube_cronjob_created{namespace="sluice-system", cronjob="sluice-node-safety-net"}
        values: '0x30'
      - series: kube_cronjob_status_last_successful_time{namespace="sluice-system", cronjob="sluice-safety-net"}
        values: 0+60x30
    alert_rule_test:
      - eval_time: 25m
        alertname: SluiceSafetyNetFailing
        exp_alerts:
          - exp_labels: { severity: warning, namespace: sluice-system, cronjob: sluice-node-safety-net }
            exp_annotations:
              summary: The safety net has not succeeded for 20 minutes. Check its image and its last Job.

  - name: a safety net that has never succeeded fires
    interval: 1m
    input_series:
      - series: kube_cronjob_created{namespace="sluice-system", cronjob="sluice-safety-net"}
        values: '0x30'
    alert_rule_test:
      - { eval_time: 15m, alertname: SluiceSafetyNetFailing, exp_alerts: [] }
      - eval_time: 25m
        alertname: SluiceSafetyNetFailing
        exp_alerts:
          - exp_labels: { severity: warning, namespace: sluice-system, cronjob: sluice-safety-net }
            exp_annotations:
              summary: The safety net has not succeeded for 20 minutes. Check its image and its last Job.

  - name: a safety net fires 20 minutes after its last success
    interval: 1m
    input_series:
      - series: kube_cronjob_created{namespace="sluice-system", cronjob="sluice-safety-net"}
        values: '0x60'
      - series: kube_cronjob_status_last_successful_time{namespace="sluice-system", cronjob="sluice-safety-net"}
        values: 0+60x30 1800x30
    alert_rule_test:
      - { eval_time: 45m, alertname: SluiceSafetyNetFailing, exp_alerts: [] }
      - eval_time: 55m
        alertname: SluiceSafetyNetFailing
        exp_alerts:
          - exp_labels: { severity: warning, namespace: sluice-system, cronjob: sluice-safety-net }
            exp_annotations:
              summary: The safety net has not succeeded for 20 minutes. Check its image and its last Job.

  - name: our adapter fires when it stays down, and another's does not
    interval: 1m
    input_series:
      - series: kube_deployment_status_replicas_available{namespace="sluice-system", deployment="apiserversource-sluice-pod-plac1f"}
        values: 1 0 1x8 0x10
      - series: kube_deployment_status_replicas_available{namespace="sluice-system", deployment="apiserversource-other-2e"}
        values: '0x20'
    alert_rule_test:
      - { eval_time: 9m, alertname: SluiceSourceDown, exp_alerts: [] }
      - eval_time: 18m
        alertname: SluiceSourceDown
        exp_alerts:
          - exp_labels: { severity: warning, namespace: sluice-system, deployment: apiserversource-sluice-pod-plac1f }
            exp_annotations:
              summary: Adapter apiserversource-sluice-pod-plac1f is down, so its changes wait for the resync. Read its log.

  - name: an adapter fires on its third restart
    interval: 1m
    input_series:
      - series: kube_pod_container_status_restarts_total{namespace="sluice-system", pod="apiserversource-sluice-a"}
        values: 0x30 1x4 2x4 3x4
    alert_rule_test:
      - { eval_time: 38m, alertname: SluiceSourceRestarting, exp_alerts: [] }
      - eval_time: 43m
        alertname: SluiceSourceRestarting
        exp_alerts:
          - exp_labels: { severity: warning, namespace: sluice-system, pod: apiserversource-sluice-a }
            exp_annotations:
              summary: Adapter apiserversource-sluice-a keeps restarting, and loses events each time. Read its log.

  - name: having no adapter fires
    interval: 1m
    input_series:
      - series: kube_deployment_status_replicas_available{namespace="sluice-system", deployment="apiserversource-sluice-a"}
        values: 1x20 stale
    alert_rule_test:
      - { eval_time: 20m, alertname: SluiceSourcesMissing, exp_alerts: [] }
      - eval_time: 40m
        alertname: SluiceSourcesMissing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: No source has an adapter, or kube-state-metrics is not scraped. Run `sluice doctor`.

  - name: sleeping between resyncs is quiet, and missing two fires
    interval: 1m
    input_series:
      - series: kube_deployment_status_replicas_available{namespace="sluice-system", deployment="sluice-00002-deployment"}
        values: 1 1 0x12 1 1 0x12 1 1 0x50
      - series: kube_deployment_status_replicas_available{namespace="sluice-system", deployment="sluice-00001-deployment"}
        values: '0x80'
      - series: kube_deployment_status_replicas_available{namespace="sluice-system", deployment="sluice-redis"}
        values: '1x80'
    alert_rule_test:
      - { eval_time: 44m, alertname: SluiceNotWaking, exp_alerts: [] }
      - { eval_time: 60m, alertname: SluiceNotWaking, exp_alerts: [] }
      - eval_time: 75m
        alertname: SluiceNotWaking
        exp_alerts:
          - exp_labels: { severity: warning, namespace: sluice-system }
            exp_annotations:
              summary: Sluice has missed two resyncs. Check Knative's ping adapter, activator and ingress.

  - name: zero and a cold start are quiet, and a pod that never gets ready fires
    interval: 1m
    input_series:
      - series: kube_deployment_spec_replicas{namespace="sluice-system", deployment="sluice-00001-deployment"}
        values: 0x4 1x20
      - series: kube_deployment_status_replicas_available{namespace="sluice-system", deployment="sluice-00001-deployment"}
        values: 0x5 1x6 0x12
    alert_rule_test:
      - { eval_time: 4m, alertname: SluiceCannotStart, exp_alerts: [] }
      - { eval_time: 10m, alertname: SluiceCannotStart, exp_alerts: [] }
      - eval_time: 18m
        alertname: SluiceCannotStart
        exp_alerts:
          - exp_labels: { severity: critical, namespace: sluice-system }
            exp_annotations:
              summary: Sluice is wanted and no pod is ready. A bad setting is the last line of the pod's log.

  - name: Redis fires when it stays down
    interval: 1m
    input_series:
      - series: kube_deployment_status_replicas_available{namespace="sluice-system", deployment="sluice-redis"}
        values: 1 0 1x8 0x10
    alert_rule_test:
      - { eval_time: 9m, alertname: SluiceRedisDown, exp_alerts: [] }
      - eval_time: 18m
        alertname: SluiceRedisDown
        exp_alerts:
          - exp_labels: { severity: warning, namespace: sluice-system }
            exp_annotations:
              summary: Redis is down. Pods are still placed; sizing and tuning wait.
