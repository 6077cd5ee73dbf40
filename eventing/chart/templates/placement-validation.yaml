# Generated from the functions' declarations by `npm run manifests`.
{{- if (and (ne (toString .Values.enabled) "false") (and (index .Values.functions "pod-placement") (index .Values.functions "placement-validation"))) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sluice-distinct-architectures
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: validation
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [multiarch.openshift.io]
        apiVersions: [v1beta1]
        resources: [clusterpodplacementconfigs, podplacementconfigs]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: spec-is-new
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: named
      expression: object.?spec.?plugins.?nodeAffinityScoring.?platforms.orValue([]).map(each, each.architecture)
    - name: repeated
      expression: variables.named.filter(name, variables.named.indexOf(name) != variables.named.lastIndexOf(name))
  validations:
    - expression: size(variables.repeated) == 0
      messageExpression: "'spec.plugins.nodeAffinityScoring.platforms names ' + string(variables.repeated[0]) + ' more than once'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sluice-distinct-architectures
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: validation
spec:
  policyName: sluice-distinct-architectures
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sluice-distinct-priorities
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: validation
spec:
  failurePolicy: Ignore
  paramKind:
    apiVersion: multiarch.openshift.io/v1beta1
    kind: PodPlacementConfig
  matchConstraints:
    resourceRules:
      - apiGroups: [multiarch.openshift.io]
        apiVersions: [v1beta1]
        resources: [podplacementconfigs]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: priority-is-new
      expression: oldObject == null || object.spec.priority != oldObject.spec.priority
  validations:
    - expression: params.metadata.name == object.metadata.name || params.spec.priority != object.spec.priority
      messageExpression: "'spec.priority ' + string(object.spec.priority) + ' is taken by PodPlacementConfig ' + params.metadata.name"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sluice-distinct-priorities
  labels:
    app.kubernetes.io/part-of: sluice
    app.kubernetes.io/component: validation
spec:
  policyName: sluice-distinct-priorities
  validationActions: [Deny]
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
{{- end }}
