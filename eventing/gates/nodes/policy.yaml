apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: sluice-node-gate
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: gate
spec:
  # A node that joins without the gate is better than one that cannot join.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      # Never UPDATE: a kubelet may not change its own taints, so its writes would be refused.
      - { apiGroups: [''], apiVersions: [v1], resources: [nodes], operations: [CREATE] }
  variables:
    - name: gate
      expression: "'kube-sluice.dev/static-pods-pending'"
    # A plain map. A typed Object.spec.taints{} inside a list fails the whole request, whatever the failurePolicy.
    - name: taint
      expression: "{'key': 'kube-sluice.dev/static-pods-pending', 'effect': 'NoSchedule'}"
    - name: present
      expression: object.?spec.?taints.orValue([]).map(taint, taint.key)
  mutations:
    # The label is what the function's source selects. The binding matches by label, so the map exists.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey(variables.gate), value: 'true'}]
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          variables.gate in variables.present ? []
          : size(variables.present) > 0 ? [JSONPatch{op: 'add', path: '/spec/taints/-', value: variables.taint}]
          : [JSONPatch{op: 'add', path: '/spec/taints', value: [variables.taint]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: sluice-node-gate
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: gate
spec:
  policyName: sluice-node-gate
  matchResources:
    # Never every node: Sluice, Redis and Knative need one to run on before they can open any.
    objectSelector:
      matchLabels:
        kube-sluice.dev/static-pod-gate: enabled
