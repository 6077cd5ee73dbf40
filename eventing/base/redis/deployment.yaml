apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-redis
spec:
  replicas: 1
  # Two at once would each coordinate some of the function's replicas.
  strategy: { type: Recreate }
  template:
    spec:
      serviceAccountName: sluice-redis
      priorityClassName: sluice
      # The node gate and its aliases: every node may have one.
      tolerations:
        - { key: kube-sluice.dev/static-pods-pending, operator: Exists }
        - { key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods, operator: Exists }
        - { key: readiness.k8s.io/kube-sluice, operator: Exists }
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector: { kubernetes.io/os: linux }
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        - name: password
          image: docker.io/library/node:24-alpine
          command: [node, /script/password.mjs, /account, /config/users.acl]
          env:
            - { name: NODE_EXTRA_CA_CERTS, value: /account/ca.crt }
          volumeMounts:
            - { name: script, mountPath: /script, readOnly: true }
            - { name: account, mountPath: /account, readOnly: true }
            - { name: config, mountPath: /config }
          resources:
            requests: { cpu: 10m, memory: 32Mi }
            limits: { memory: 128Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      containers:
        - name: redis
          image: docker.io/library/redis:8-alpine
          command: [redis-server, --aclfile, /config/users.acl, --save, '']
          # Only cached images expire, so only they are evicted.
          args: [--maxmemory, 64mb, --maxmemory-policy, volatile-lru]
          ports:
            - { name: redis, containerPort: 6379 }
          readinessProbe:
            tcpSocket: { port: redis }
            periodSeconds: 5
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
          resources:
            requests: { cpu: 10m, memory: 32Mi }
            limits: { memory: 128Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      volumes:
        - name: script
          configMap: { name: sluice-redis }
        - name: config
          emptyDir: { medium: Memory, sizeLimit: 1Mi }
        # Only the init container mounts the token.
        - name: account
          projected:
            sources:
              - serviceAccountToken: { path: token, expirationSeconds: 600 }
              - configMap: { name: kube-root-ca.crt }
              - downwardAPI:
                  items:
                    - path: namespace
                      fieldRef: { fieldPath: metadata.namespace }
