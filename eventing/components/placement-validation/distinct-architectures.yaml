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
    # A config from before this policy must still be able to lose its finalizers.
    - name: spec-is-new
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: named
      expression: object.?spec.?plugins.?nodeAffinityScoring.?platforms.orValue([]).map(each, each.architecture)
    - name: repeated
      expression: variables.named.filter(name, variables.named.indexOf(name) != variables.named.lastIndexOf(name))
  validations:
    - expression: size(variables.repeated) == 0
      messageExpression: >-
        'spec.plugins.nodeAffinityScoring.platforms names ' + string(variables.repeated[0]) + ' more than once'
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
