# The API server adds the gate by itself, so creating a pod never waits for Sluice to wake.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: sluice-pod-gate
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: gate
spec:
  # An unplaced pod is better than no pod.
  failurePolicy: Ignore
  # A webhook may go on to set `nodeName`, and the API server refuses a pod that has both a node and a gate.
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
    # Whatever Sluice needs in order to wake must never wait for Sluice. Add your broker, mesh, CNI and DNS.
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [sluice-system, knative-serving, knative-serving-ingress, knative-eventing, kourier-system]
  matchConditions:
    - name: outside-platform-namespaces
      expression: |-
        !request.namespace.startsWith('kube-')
    # A pod with a node matches only to lose the gate. Critical, control-plane and DaemonSet pods never get it.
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
    # One of OpenShift's own namespaces must opt in by this label, whatever else the config selects.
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
    # A term that Kubernetes would refuse, such as NotIn with no values, selects nothing.
    - name: expressionsMatch
      expression: |-
        params.?spec.?namespaceSelector.?matchExpressions.orValue([]).all(term,
          size(term.?values.orValue([])) == 0
            ? term.operator == (term.key in variables.namespaceLabels ? 'Exists' : 'DoesNotExist')
            : term.operator ==
                (term.key in variables.namespaceLabels && variables.namespaceLabels[term.key] in term.values
                  ? 'In' : 'NotIn'))
  mutations:
    # Not an ApplyConfiguration, which fails on a pod that repeats an env name, a port or a pull secret.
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
apiVersion: admissionregistration.k8s.io/v1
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
    # No config, no gate.
    parameterNotFoundAction: Allow
