# Generated from the functions' declarations by `npm run manifests`.
{{- if (ne (toString .Values.enabled) "false") }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: sluice
value: 1000000000
description: Sluice's safety net, webhook and Redis.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sluice-priority
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
  validations:
    - expression: object.spec.?priorityClassName.orValue('') != 'sluice' || request.namespace == '{{ .Release.Namespace }}'
      reason: Forbidden
      message: Only pods in the namespace of Sluice may use the PriorityClass sluice.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sluice-priority
spec:
  policyName: sluice-priority
  validationActions: [Deny]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice
  namespace: {{ .Release.Namespace | quote }}
  {{- if .Values.serviceAccount.annotations }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
  {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-sources
  namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-timer-read
  namespace: {{ .Release.Namespace | quote }}
rules:
  - apiGroups: [sources.knative.dev]
    resources: [pingsources]
    resourceNames: [sluice-timer]
    verbs: [get]
  - apiGroups: [serving.knative.dev]
    resources: [services]
    resourceNames: [sluice]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-timer-read
  namespace: {{ .Release.Namespace | quote }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-timer-read
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-timer-write
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/access: write
{{- if .Values.dryRun }}
rules: []
{{- else }}
rules:
  - apiGroups: [sources.knative.dev]
    resources: [pingsources]
    resourceNames: [sluice-timer]
    verbs: [patch]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-timer-write
  namespace: {{ .Release.Namespace | quote }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-timer-write
subjects:
  - kind: ServiceAccount
    name: sluice
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sluice-confinement
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [sources.knative.dev]
        apiVersions: ['*']
        resources: [pingsources]
        operations: [UPDATE]
      - apiGroups: ['']
        apiVersions: ['*']
        resources: [pods]
        operations: [UPDATE]
      - apiGroups: ['']
        apiVersions: ['*']
        resources: [nodes, nodes/status]
        operations: [UPDATE]
      - apiGroups: [hypershift.openshift.io]
        apiVersions: ['*']
        resources: [hostedclusters, hostedclusters/status]
        operations: [UPDATE]
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: ['*']
        resources: [mutatingwebhookconfigurations]
        operations: [UPDATE]
  matchConditions:
    - name: an-account-of-sluice
      expression: |-
        request.userInfo.username in [
          "system:serviceaccount:{{ .Release.Namespace }}:sluice",
          "system:serviceaccount:{{ .Release.Namespace }}:sluice-gate",
          "system:serviceaccount:{{ .Release.Namespace }}:sluice-safety-net",
          "system:serviceaccount:{{ .Release.Namespace }}:sluice-node-safety-net",
          "system:serviceaccount:{{ .Release.Namespace }}:sluice-pre-delete",
          "system:serviceaccount:{{ .Release.Namespace }}:sluice-post-delete"
        ]
  variables:
    - name: outside
      expression: '{}'
    - name: functions
      expression: |-
        {
          "pingsources": [
            "spec.schedule",
            "spec.data",
            "metadata.annotations.sources.knative.dev/lastModifier"
          ],
          "pods": [
            "-spec.schedulingGates.multiarch.openshift.io/scheduling-gate",
            "spec.affinity",
            "metadata.labels.multiarch.openshift.io/*",
            "metadata.annotations.*",
            "spec.tolerations"
          ],
          "nodes": [
            "-spec.taints.kube-sluice.dev/static-pods-pending:*",
            "-spec.taints.startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods:*",
            "-spec.taints.readiness.k8s.io/kube-sluice:*",
            "-metadata.labels.kube-sluice.dev/static-pods-pending",
            "metadata.annotations.kube-sluice.dev/*",
            "status.conditions.kube-sluice.dev/StaticPodsRegistered",
            "spec.taints.UpdateInProgress:PreferNoSchedule",
            "spec.taints.kube-sluice.dev/updating:PreferNoSchedule",
            "spec.taints.kube-sluice.dev/outdated:PreferNoSchedule"
          ],
          "hostedclusters": [
            "metadata.labels.hypershift.openshift.io/hosted-cluster-size",
            "status.conditions.ClusterSizeComputed",
            "status.conditions.ClusterSizeTransitionPending",
            "status.conditions.ClusterSizeTransitionRequired"
          ]
        }
    - name: releases
      expression: |-
        {
          "pods": [
            "-spec.schedulingGates.multiarch.openshift.io/scheduling-gate",
            "spec.affinity",
            "metadata.labels.multiarch.openshift.io/*",
            "metadata.annotations.*"
          ],
          "nodes": [
            "-spec.taints.kube-sluice.dev/static-pods-pending:*",
            "-spec.taints.startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods:*",
            "-spec.taints.readiness.k8s.io/kube-sluice:*",
            "-metadata.labels.kube-sluice.dev/static-pods-pending",
            "metadata.annotations.kube-sluice.dev/*",
            "status.conditions.kube-sluice.dev/StaticPodsRegistered",
            "-spec.taints.UpdateInProgress:PreferNoSchedule",
            "-spec.taints.kube-sluice.dev/updating:PreferNoSchedule",
            "-spec.taints.kube-sluice.dev/outdated:PreferNoSchedule"
          ]
        }
    - name: webhook
      expression: |-
        {
          "mutatingwebhookconfigurations": [
            "webhooks.clientConfig.caBundle"
          ]
        }
    - name: account
      expression: request.userInfo.username.split(':')[3]
    - name: resource
      expression: request.resource.resource
    - name: old
      expression: dyn(oldObject)
    - name: new
      expression: dyn(object)
    - name: isUngatedPod
      expression: |-
        variables.resource == 'pods' && !variables.old.spec.?schedulingGates.orValue([]).exists(gate,
          gate.name == 'multiarch.openshift.io/scheduling-gate')
    - name: allowed
      expression: |-
        (variables.account == 'sluice' ? variables.outside[?variables.resource].orValue([]) : []) +
        (variables.isUngatedPod ? [] :
          (variables.account == 'sluice' ? variables.functions
            : variables.account == 'sluice-gate' ? variables.webhook
            : variables.releases)[?variables.resource].orValue([]))
    - name: maps
      expression: |-
        [variables.old, variables.new].map(each, {
          '': dyn(each),
          'metadata.': dyn(each.metadata),
          'metadata.labels.': dyn(each.metadata.?labels.orValue({})),
          'metadata.annotations.': dyn(each.metadata.?annotations.orValue({})),
          'spec.': dyn(each.?spec.orValue({})),
          'status.': dyn(each.?status.orValue({}))
        })
    - name: lists
      expression: |-
        [variables.old, variables.new].map(each, {
          'spec.taints.': dyn(each.?spec.?taints.orValue([])),
          'spec.schedulingGates.': dyn(each.?spec.?schedulingGates.orValue([])),
          'status.conditions.': dyn(each.?status.?conditions.orValue([]))
        })
    - name: skipped
      expression: |-
        ['metadata', 'metadata.labels', 'metadata.annotations', 'spec', 'spec.taints', 'spec.schedulingGates', 'status',
         'status.conditions', 'webhooks', 'metadata.managedFields', 'metadata.generation', 'metadata.resourceVersion']
    - name: manager
      expression: dyn(request).?options.?fieldManager.orValue('')
    - name: owners
      expression: |-
        variables.new.metadata.?managedFields.orValue([]).map(entry, {
          'isRequest': dyn(entry.?manager.orValue('') in [variables.manager, dyn('ancient-changes')]),
          'metadata.labels.': dyn(entry.?fieldsV1[?'f:metadata'][?'f:labels'].orValue({})),
          'metadata.annotations.': dyn(entry.?fieldsV1[?'f:metadata'][?'f:annotations'].orValue({})),
          'spec.': dyn(entry.?fieldsV1[?'f:spec'].orValue({}))
        })
    - name: traced
      expression: |-
        variables.manager == '' || size(variables.owners) == 0 ? [] :
          ['metadata.labels.', 'metadata.annotations.'] + (variables.resource in ['pods', 'pingsources'] ? ['spec.'] : [])
    - name: keysSet
      expression: |-
        variables.maps[1].map(path, variables.maps[1][path]
          .filter(key, !((path + key) in variables.skipped) &&
            (!(key in variables.maps[0][path]) || variables.maps[0][path][key] != variables.maps[1][path][key]) &&
            (!(path in variables.traced) || variables.owners.exists(owner, owner.isRequest && ('f:' + key) in owner[path])))
          .map(key, '+' + path + key))
    - name: keysRemoved
      expression: |-
        variables.maps[0].map(path, variables.maps[0][path]
          .filter(key, !((path + key) in variables.skipped) && !(key in variables.maps[1][path]) &&
            !(path in variables.traced && variables.owners.exists(owner, ('f:' + key) in owner[path])))
          .map(key, '-' + path + key))
    - name: items
      expression: |-
        ['spec.taints.', 'spec.schedulingGates.', 'status.conditions.'].map(path, [0, 1].map(side,
          variables.lists[side][path]
            .filter(item, !(item in variables.lists[1 - side][path]))
            .map(item, ['-', '+'][side] + path +
              (has(item.effect) ? item.key + ':' + item.effect : has(item.type) ? item.type : item.name))))
          .map(sides, sides[0] + sides[1])
    - name: webhooks
      expression: |-
        variables.resource != 'mutatingwebhookconfigurations' ? [] :
        size(variables.new.?webhooks.orValue([])) == size(variables.old.?webhooks.orValue([])) &&
        variables.new.?webhooks.orValue([]).all(hook, variables.old.webhooks.exists(was,
          size(was) == size(hook) &&
          hook.all(key, key == 'clientConfig' || key in was && was[key] == hook[key]) &&
          ['url', 'service'].all(key, was.clientConfig[?key] == hook.clientConfig[?key])))
          ? ['+webhooks.clientConfig.caBundle'] : ['+webhooks']
    - name: refused
      expression: |-
        (variables.keysSet + variables.keysRemoved + variables.items + [variables.webhooks])
          .map(changes, changes.filter(change, !variables.allowed.exists(field,
            [change, change.substring(1)].exists(name,
              field.endsWith('*') ? name.startsWith(field.substring(0, size(field) - 1)) : name == field))))
          .filter(changes, size(changes) > 0)
  validations:
    - expression: size(variables.refused) == 0
      reason: Forbidden
      message: This account of Sluice may not change that field.
      messageExpression: |-
        'account ' + variables.account + ' has not declared this change' +
          (variables.isUngatedPod ? ' to a pod without the gate: ' : ': ') + variables.refused[0][0]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sluice-confinement
spec:
  policyName: sluice-confinement
  validationActions: [Deny]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-core-sources
  namespace: {{ .Release.Namespace | quote }}
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-core-sources
  namespace: {{ .Release.Namespace | quote }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-core-sources
subjects:
  - kind: ServiceAccount
    name: sluice-sources
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: sluice-core
  namespace: {{ .Release.Namespace | quote }}
  labels:
    kube-sluice.dev/function: core
spec:
  serviceAccountName: sluice-sources
  mode: Reference
  resources:
    - apiVersion: v1
      kind: Pod
      selector:
        matchExpressions:
          - key: eventing.knative.dev/source
            operator: In
            values: [apiserver-source-controller]
    {{- if (index .Values.functions "static-pod-gate") }}
    - apiVersion: v1
      kind: Node
      selector:
        matchExpressions:
          - key: kube-sluice.dev/static-pods-pending
            operator: Exists
    {{- end }}
    {{- if (index .Values.functions "static-pod-gate") }}
    - apiVersion: v1
      kind: ConfigMap
    {{- end }}
    {{- if (index .Values.functions "update-taint") }}
    - apiVersion: v1
      kind: ConfigMap
      selector:
        matchExpressions:
          - key: kube-sluice.dev/update-taint
            operator: In
            values: [rule]
    {{- end }}
    {{- if (index .Values.functions "watch-all-nodes") }}
    - apiVersion: v1
      kind: Node
    {{- end }}
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
{{- if (not .Values.dryRun) }}
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: sluice-timer
  namespace: {{ .Release.Namespace | quote }}
spec:
  timezone: UTC
  contentType: application/json
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
  {{- if .Values.dryRun }}
  schedule: 0 0 0 30 2 *
  {{- end }}
{{- end }}
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: sluice-resync
  namespace: {{ .Release.Namespace | quote }}
spec:
  schedule: '*/15 * * * *'
  timezone: UTC
  contentType: application/json
  data: '{"resync":true}'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sluice
    uri: /queue
{{- if (not .Values.redis.existingSecret) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: sluice-redis
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: sluice-redis
{{- if (include "sluice.redisData" .) }}
data: {{ include "sluice.redisData" . }}
{{- end }}
{{- end }}
{{- if (not .Values.redis.existingSecret) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-redis
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: sluice-redis
automountServiceAccountToken: false
{{- end }}
{{- if (not .Values.redis.existingSecret) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-redis
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: sluice-redis
rules:
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [sluice-redis]
    verbs: [get, patch]
{{- end }}
{{- if (not .Values.redis.existingSecret) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-redis
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: sluice-redis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-redis
subjects:
  - kind: ServiceAccount
    name: sluice-redis
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- if (not .Values.redis.existingSecret) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-redis
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: sluice-redis
spec:
  replicas: 1
  strategy:
    type: Recreate
  template:
    spec:
      serviceAccountName: sluice-redis
      priorityClassName: sluice
      {{- if (.Values.redis).tolerations }}
      tolerations: {{ concat (fromJsonArray `[{"key":"kube-sluice.dev/static-pods-pending","operator":"Exists"},{"key":"startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods","operator":"Exists"},{"key":"readiness.k8s.io/kube-sluice","operator":"Exists"}]`) (.Values.redis).tolerations | toJson }}
      {{- else }}
      tolerations:
        - key: kube-sluice.dev/static-pods-pending
          operator: Exists
        - key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods
          operator: Exists
        - key: readiness.k8s.io/kube-sluice
          operator: Exists
      {{- end }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- if (.Values.redis).nodeSelector }}
      nodeSelector: {{ mergeOverwrite (fromJson `{"kubernetes.io/os":"linux"}`) (.Values.redis).nodeSelector | toJson }}
      {{- else }}
      nodeSelector:
        kubernetes.io/os: linux
      {{- end }}
      securityContext:
        runAsNonRoot: true
        {{- if (not .Values.openshift) }}
        runAsUser: 999
        {{- end }}
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        - name: password
          image: {{ include "sluice.image" (list . (.Values.redis).initImage "docker.io/library/node:24-alpine") | quote }}
          command: [node, /script/password.mjs, /account, /config/users.acl]
          env:
            - name: NODE_EXTRA_CA_CERTS
              value: /account/ca.crt
          volumeMounts:
            - name: script
              mountPath: /script
              readOnly: true
            - name: account
              mountPath: /account
              readOnly: true
            - name: config
              mountPath: /config
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      containers:
        - name: redis
          image: {{ include "sluice.image" (list . (.Values.redis).image "docker.io/library/redis:8-alpine") | quote }}
          command: [redis-server, --aclfile, /config/users.acl, --save, '']
          args: [--maxmemory, 64mb, --maxmemory-policy, volatile-lru]
          ports:
            - name: redis
              containerPort: 6379
          readinessProbe:
            tcpSocket:
              port: redis
            periodSeconds: 5
          volumeMounts:
            - name: config
              mountPath: /config
              readOnly: true
          {{- if (.Values.redis).resources }}
          resources: {{ mergeOverwrite (fromJson `{"requests":{"cpu":"10m","memory":"32Mi"},"limits":{"memory":"128Mi"}}`) (.Values.redis).resources | toJson }}
          {{- else }}
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 128Mi
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      volumes:
        - name: script
          configMap:
            name: sluice-redis
        - name: config
          emptyDir:
            medium: Memory
            sizeLimit: 1Mi
        - name: account
          projected:
            sources:
              - serviceAccountToken:
                  path: token
                  expirationSeconds: 600
              - configMap:
                  name: kube-root-ca.crt
              - downwardAPI:
                  items:
                    - path: namespace
                      fieldRef:
                        fieldPath: metadata.namespace
      {{- if (.Values.redis).affinity }}
      affinity: {{ toJson (.Values.redis).affinity }}
      {{- end }}
      {{- if (or (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.redis).imagePullSecrets) }}
      imagePullSecrets: {{ include "sluice.pullSecrets" (list (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.redis).imagePullSecrets) }}
      {{- end }}
    metadata:
      {{- if (.Values.redis).podLabels }}
      labels: {{ merge (fromJson `{"app.kubernetes.io/name":"sluice-redis"}`) (.Values.redis).podLabels | toJson }}
      {{- else }}
      labels:
        app.kubernetes.io/name: sluice-redis
      {{- end }}
      {{- if (.Values.redis).podAnnotations }}
      annotations: {{ toJson (.Values.redis).podAnnotations }}
      {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/name: sluice-redis
{{- end }}
{{- if (not .Values.redis.existingSecret) }}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-redis
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: sluice-redis
spec:
  ports:
    - name: redis
      port: 6379
      targetPort: redis
  selector:
    app.kubernetes.io/name: sluice-redis
{{- end }}
{{- if (not .Values.redis.existingSecret) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sluice-redis
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: sluice-redis
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: sluice-redis
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - key: serving.knative.dev/service
                operator: In
                values: [sluice]
      ports:
        - port: 6379
{{- end }}
{{- if (not .Values.redis.existingSecret) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice-redis
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: sluice-redis
data:
  password.mjs: |
    // Runs before Redis starts: gives the Secret a URL with a random password if it has none, and writes the ACL to match.
    import { Buffer } from 'node:buffer';
    import { createHash, randomBytes } from 'node:crypto';
    import { readFileSync, writeFileSync } from 'node:fs';

    const NAME = 'sluice-redis';
    const [accountFolder, aclFile] = process.argv.slice(2);

    const account = (file) => readFileSync(`${accountFolder}/${file}`, 'utf8').trim();

    async function callSecret(method, patch) {
      const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
      const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
      const response = await globalThis.fetch(`${server}/api/v1/namespaces/${account('namespace')}/secrets/${NAME}`, {
        method,
        headers: { authorization: `Bearer ${account('token')}`, 'content-type': 'application/merge-patch+json' },
        body: JSON.stringify(patch),
        signal: globalThis.AbortSignal.timeout(10_000),
      });
      if (!response.ok) throw new Error(`the API server answered ${response.status} to ${method}`);
      return response.json();
    }

    async function storedUrl() {
      let secret = await callSecret('GET');
      if (!secret.data?.url) {
        // Conditional, so that a URL which someone sets meanwhile is never replaced. The kubelet retries after a conflict.
        const metadata = { resourceVersion: secret.metadata.resourceVersion };
        const url = `redis://:${randomBytes(32).toString('hex')}@${NAME}:6379`;
        secret = await callSecret('PATCH', { metadata, stringData: { url } });
      }
      return Buffer.from(secret.data.url, 'base64').toString();
    }

    try {
      const password = decodeURIComponent(URL.parse(await storedUrl())?.password ?? '');
      if (!password) throw new Error('`url` must have the form redis://:PASSWORD@HOST; remove it to get a new one');
      const hash = createHash('sha256').update(password).digest('hex');
      writeFileSync(aclFile, `user default on #${hash} ~sluice:* +@all -@dangerous +info\n`);
    } catch (error) {
      console.error(`Secret ${NAME}: ${error.cause?.message ?? error.message}`);
      process.exitCode = 1;
    }
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice
  namespace: {{ .Release.Namespace | quote }}
data: {{ include "sluice.settings" . }}
{{- end }}
