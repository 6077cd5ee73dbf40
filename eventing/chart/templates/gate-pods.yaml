# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (has .Values.gates.pods (list "policy" "policy-v1beta1"))) }}
---
{{- if (has .Values.gates.pods (list "policy-v1beta1")) }}
apiVersion: admissionregistration.k8s.io/v1beta1
{{- else }}
apiVersion: admissionregistration.k8s.io/v1
{{- end }}
kind: MutatingAdmissionPolicy
metadata:
  name: sluice-pod-gate
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: gate
spec:
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  paramKind:
    apiVersion: multiarch.openshift.io/v1beta1
    kind: ClusterPodPlacementConfig
  matchConstraints:
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - {{ .Release.Namespace | quote }}
            - knative-serving
            - knative-serving-ingress
            - knative-eventing
            - kourier-system
  matchConditions:
    - name: outside-platform-namespaces
      expression: "!request.namespace.startsWith('kube-')"
    - name: needs-the-gate-added-or-removed
      expression: |-
        object.spec.?nodeName.orValue('') != ''
          ? object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'multiarch.openshift.io/scheduling-gate')
          : !(object.spec.?priorityClassName.orValue('') in ['system-node-critical', 'system-cluster-critical']) &&
            !['master', 'control-plane'].exists(role,
                ('node-role.kubernetes.io/' + role) in object.spec.?nodeSelector.orValue({})) &&
            !object.metadata.?ownerReferences.orValue([]).exists(owner,
                owner.kind == 'DaemonSet' && owner.?controller.orValue(false))
  variables:
    - name: gate
      expression: "'multiarch.openshift.io/scheduling-gate'"
    - name: hasNode
      expression: object.spec.?nodeName.orValue('') != ''
    - name: namespaceLabels
      expression: namespaceObject.metadata.labels
    - name: keptOut
      expression: |-
        request.namespace.startsWith('openshift-') &&
          variables.namespaceLabels[?'kube-sluice.dev/placement'].orValue('') != 'on'
    - name: wantedLabels
      expression: params.?spec.?namespaceSelector.?matchLabels.orValue({})
    - name: labelsMatch
      expression: |-
        variables.wantedLabels.all(key,
          key in variables.namespaceLabels && variables.namespaceLabels[key] == variables.wantedLabels[key])
    - name: expressionsMatch
      expression: |-
        params.?spec.?namespaceSelector.?matchExpressions.orValue([]).all(term,
          size(term.?values.orValue([])) == 0
            ? term.operator == (term.key in variables.namespaceLabels ? 'Exists' : 'DoesNotExist')
            : term.operator ==
                (term.key in variables.namespaceLabels && variables.namespaceLabels[term.key] in term.values
                  ? 'In' : 'NotIn'))
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |-
          variables.hasNode || variables.keptOut || !variables.labelsMatch || !variables.expressionsMatch ? [] :
            (has(object.metadata.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {}}]) +
            [
              JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey(variables.gate), value: 'gated'},
              JSONPatch{op: 'add', path: '/metadata/labels/multiarch.openshift.io~1node-affinity', value: 'not-set'}
            ] +
            (!has(object.spec.schedulingGates)
              ? [JSONPatch{op: 'add', path: '/spec/schedulingGates', value: [{'name': variables.gate}]}]
              : object.spec.schedulingGates.all(other, other.name != variables.gate)
                ? [JSONPatch{op: 'add', path: '/spec/schedulingGates/-', value: {'name': variables.gate}}]
                : [])
    - patchType: JSONPatch
      jsonPatch:
        expression: |-
          !variables.hasNode ? [] :
            [JSONPatch{
              op: 'remove',
              path: '/spec/schedulingGates/' +
                string(object.spec.schedulingGates.map(each, string(each.name)).indexOf(variables.gate))
            }] +
            [variables.gate, 'multiarch.openshift.io/node-affinity']
              .filter(label, label in object.metadata.?labels.orValue({}))
              .map(label, JSONPatch{op: 'remove', path: '/metadata/labels/' + jsonpatch.escapeKey(label)})
---
{{- if (has .Values.gates.pods (list "policy-v1beta1")) }}
apiVersion: admissionregistration.k8s.io/v1beta1
{{- else }}
apiVersion: admissionregistration.k8s.io/v1
{{- end }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: sluice-pod-gate
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: gate
spec:
  policyName: sluice-pod-gate
  paramRef:
    name: cluster
    parameterNotFoundAction: Allow
{{- end }}
