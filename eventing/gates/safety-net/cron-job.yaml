apiVersion: batch/v1
kind: CronJob
metadata:
  name: sluice-safety-net
spec:
  schedule: '*/5 * * * *'
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      # A run that cannot start or finish must be gone before the next is due.
      activeDeadlineSeconds: 270
      backoffLimit: 2
      template:
        spec:
          serviceAccountName: sluice-safety-net
          # With zero requests it fits on a full node, and with this class also on one that is at its limit of pods.
          priorityClassName: sluice
          nodeSelector: { kubernetes.io/os: linux }
          # The node gate and its aliases: every node may have one.
          tolerations:
            - { key: kube-sluice.dev/static-pods-pending, operator: Exists }
            - { key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods, operator: Exists }
            - { key: readiness.k8s.io/kube-sluice, operator: Exists }
          restartPolicy: Never
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: release
              image: kube-sluice
              command: [node, /app/dist/cli.cjs]
              args: [release, --pods, --older-than, 5m]
              resources:
                requests: { cpu: '0', memory: '0' }
                limits: { memory: 512Mi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
