# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (has .Values.gates.nodes (list "policy" "policy-v1beta1"))) }}
---
{{- if (has .Values.gates.nodes (list "policy-v1beta1")) }}
apiVersion: admissionregistration.k8s.io/v1beta1
{{- else }}
apiVersion: admissionregistration.k8s.io/v1
{{- end }}
kind: MutatingAdmissionPolicy
metadata:
  name: sluice-node-gate
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: gate
spec:
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        resources: [nodes]
        operations: [CREATE]
  variables:
    - name: gate
      expression: "'kube-sluice.dev/static-pods-pending'"
    - name: taint
      expression: "{'key': 'kube-sluice.dev/static-pods-pending', 'effect': 'NoSchedule'}"
    - name: present
      expression: object.?spec.?taints.orValue([]).map(taint, taint.key)
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: "[JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey(variables.gate), value: 'true'}]"
    - patchType: JSONPatch
      jsonPatch:
        expression: "variables.gate in variables.present ? [] : size(variables.present) > 0 ? [JSONPatch{op: 'add', path: '/spec/taints/-', value: variables.taint}] : [JSONPatch{op: 'add', path: '/spec/taints', value: [variables.taint]}]"
---
{{- if (has .Values.gates.nodes (list "policy-v1beta1")) }}
apiVersion: admissionregistration.k8s.io/v1beta1
{{- else }}
apiVersion: admissionregistration.k8s.io/v1
{{- end }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: sluice-node-gate
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: gate
spec:
  policyName: sluice-node-gate
  matchResources:
    objectSelector:
      matchLabels:
        kube-sluice.dev/static-pod-gate: enabled
{{- end }}
