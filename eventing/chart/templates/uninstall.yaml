# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (and (not .Values.dryRun) (or (index .Values.functions "pod-placement") (index .Values.functions "static-pod-gate") (index .Values.functions "update-taint")))) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-pre-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-pre-delete
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
rules:
  - apiGroups: ['']
    resources: [nodes, pods]
    verbs: [list, patch]
  - apiGroups: [multiarch.openshift.io]
    resources: [clusterpodplacementconfigs]
    resourceNames: [cluster]
    verbs: [get]
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    verbs: [use]
  - apiGroups: ['']
    resources: [nodes/status]
    verbs: [patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicybindings, mutatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicybindings, mutatingwebhookconfigurations]
    resourceNames: [sluice-pod-gate, sluice-node-gate]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-pre-delete
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-pre-delete
subjects:
  - kind: ServiceAccount
    name: sluice-pre-delete
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-pre-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [static-pod-gate]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-pre-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-pre-delete
subjects:
  - kind: ServiceAccount
    name: sluice-pre-delete
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sluice-pre-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: '1'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  activeDeadlineSeconds: 270
  backoffLimit: 2
  template:
    spec:
      serviceAccountName: sluice-pre-delete
      priorityClassName: sluice
      {{- if (.Values.safetyNet).nodeSelector }}
      nodeSelector: {{ mergeOverwrite (fromJson `{"kubernetes.io/os":"linux"}`) (.Values.safetyNet).nodeSelector | toJson }}
      {{- else }}
      nodeSelector:
        kubernetes.io/os: linux
      {{- end }}
      {{- if (.Values.safetyNet).tolerations }}
      tolerations: {{ concat (fromJsonArray `[{"key":"kube-sluice.dev/static-pods-pending","operator":"Exists"},{"key":"startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods","operator":"Exists"},{"key":"readiness.k8s.io/kube-sluice","operator":"Exists"}]`) (.Values.safetyNet).tolerations | toJson }}
      {{- else }}
      tolerations:
        - key: kube-sluice.dev/static-pods-pending
          operator: Exists
        - key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods
          operator: Exists
        - key: readiness.k8s.io/kube-sluice
          operator: Exists
      {{- end }}
      restartPolicy: Never
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: release
          image: {{ include "sluice.image" (list . .Values.image (print ":" .Chart.AppVersion)) | quote }}
          command: [node, /app/dist/cli.cjs]
          args:
            - release
            {{- if (not (or (index .Values.functions "pod-placement"))) }}
            - --nodes
            {{- end }}
          {{- if (.Values.safetyNet).resources }}
          resources: {{ mergeOverwrite (fromJson `{"requests":{"cpu":"0","memory":"0"},"limits":{"memory":"512Mi"}}`) (.Values.safetyNet).resources | toJson }}
          {{- else }}
          resources:
            requests:
              cpu: '0'
              memory: '0'
            limits:
              memory: 512Mi
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- if (.Values.safetyNet).affinity }}
      affinity: {{ toJson (.Values.safetyNet).affinity }}
      {{- end }}
      {{- if (or (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.safetyNet).imagePullSecrets) }}
      imagePullSecrets: {{ include "sluice.pullSecrets" (list (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.safetyNet).imagePullSecrets) }}
      {{- end }}
    metadata:
      {{- if (.Values.safetyNet).podLabels }}
      labels: {{ merge (fromJson `{"app.kubernetes.io/part-of":"sluice","app.kubernetes.io/component":"uninstall"}`) (.Values.safetyNet).podLabels | toJson }}
      {{- else }}
      labels:
        app.kubernetes.io/part-of: sluice
        app.kubernetes.io/component: uninstall
      {{- end }}
      {{- if (.Values.safetyNet).podAnnotations }}
      annotations: {{ toJson (.Values.safetyNet).podAnnotations }}
      {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-post-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-post-delete
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
rules:
  - apiGroups: ['']
    resources: [nodes, pods]
    verbs: [list, patch]
  - apiGroups: [multiarch.openshift.io]
    resources: [clusterpodplacementconfigs]
    resourceNames: [cluster]
    verbs: [get]
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    verbs: [use]
  - apiGroups: ['']
    resources: [nodes/status]
    verbs: [patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicybindings, mutatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicybindings, mutatingwebhookconfigurations]
    resourceNames: [sluice-pod-gate, sluice-node-gate]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-post-delete
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-post-delete
subjects:
  - kind: ServiceAccount
    name: sluice-post-delete
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-post-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [static-pod-gate]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-post-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sluice-post-delete
subjects:
  - kind: ServiceAccount
    name: sluice-post-delete
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sluice-post-delete
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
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
  name: sluice-post-delete
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: '0'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  policyName: sluice-post-delete
  validationActions: [Deny]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sluice-post-delete
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: uninstall
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: '1'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  activeDeadlineSeconds: 270
  backoffLimit: 2
  template:
    spec:
      serviceAccountName: sluice-post-delete
      {{- if (.Values.safetyNet).nodeSelector }}
      nodeSelector: {{ mergeOverwrite (fromJson `{"kubernetes.io/os":"linux"}`) (.Values.safetyNet).nodeSelector | toJson }}
      {{- else }}
      nodeSelector:
        kubernetes.io/os: linux
      {{- end }}
      {{- if (.Values.safetyNet).tolerations }}
      tolerations: {{ concat (fromJsonArray `[{"key":"kube-sluice.dev/static-pods-pending","operator":"Exists"},{"key":"startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods","operator":"Exists"},{"key":"readiness.k8s.io/kube-sluice","operator":"Exists"}]`) (.Values.safetyNet).tolerations | toJson }}
      {{- else }}
      tolerations:
        - key: kube-sluice.dev/static-pods-pending
          operator: Exists
        - key: startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods
          operator: Exists
        - key: readiness.k8s.io/kube-sluice
          operator: Exists
      {{- end }}
      restartPolicy: Never
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: release
          image: {{ include "sluice.image" (list . .Values.image (print ":" .Chart.AppVersion)) | quote }}
          command: [node, /app/dist/cli.cjs]
          args:
            - release
            {{- if (not (or (index .Values.functions "pod-placement"))) }}
            - --nodes
            {{- end }}
          {{- if (.Values.safetyNet).resources }}
          resources: {{ mergeOverwrite (fromJson `{"requests":{"cpu":"0","memory":"0"},"limits":{"memory":"512Mi"}}`) (.Values.safetyNet).resources | toJson }}
          {{- else }}
          resources:
            requests:
              cpu: '0'
              memory: '0'
            limits:
              memory: 512Mi
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- if (.Values.safetyNet).affinity }}
      affinity: {{ toJson (.Values.safetyNet).affinity }}
      {{- end }}
      {{- if (or (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.safetyNet).imagePullSecrets) }}
      imagePullSecrets: {{ include "sluice.pullSecrets" (list (.Values.global).imagePullSecrets .Values.imagePullSecrets (.Values.safetyNet).imagePullSecrets) }}
      {{- end }}
    metadata:
      {{- if (.Values.safetyNet).podLabels }}
      labels: {{ merge (fromJson `{"app.kubernetes.io/part-of":"sluice","app.kubernetes.io/component":"uninstall"}`) (.Values.safetyNet).podLabels | toJson }}
      {{- else }}
      labels:
        app.kubernetes.io/part-of: sluice
        app.kubernetes.io/component: uninstall
      {{- end }}
      {{- if (.Values.safetyNet).podAnnotations }}
      annotations: {{ toJson (.Values.safetyNet).podAnnotations }}
      {{- end }}
{{- end }}
