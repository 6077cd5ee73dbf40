apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-gate
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: sluice-gate }
  template:
    metadata:
      labels: { app.kubernetes.io/name: sluice-gate }
    spec:
      serviceAccountName: sluice-gate
      priorityClassName: sluice
      # The node gate and its aliases: every node may have one.
      tolerations:
        - { key: kube-sluice.dev/static-pods-pending, operator: Exists }
        - { key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods, operator: Exists }
        - { key: readiness.k8s.io/kube-sluice, operator: Exists }
      enableServiceLinks: false
      nodeSelector: { kubernetes.io/os: linux }
      # On different nodes wherever there are two. An anti-affinity would leave one Pending on a cluster of one node.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: { app.kubernetes.io/name: sluice-gate }
      # No user ID: the image has one, and OpenShift gives its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: gate
          image: kube-sluice
          command: [node, /app/dist/cli.cjs]
          args: [gate]
          env:
            # The pod's own address, be it IPv4 or IPv6.
            - { name: ADDRESS, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            # Beside 443, the only port that a private GKE control plane may reach.
            - { name: PORT, value: '10250' }
          ports:
            - { name: https, containerPort: 10250 }
          readinessProbe:
            httpGet: { path: /health/readiness, port: https, scheme: HTTPS }
            periodSeconds: 5
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /health/liveness, port: https, scheme: HTTPS }
            failureThreshold: 6
            timeoutSeconds: 5
          resources:
            requests: { cpu: 20m, memory: 96Mi }
            limits: { memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice-gate
spec:
  maxUnavailable: 1
  # A broken webhook must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: sluice-gate }
