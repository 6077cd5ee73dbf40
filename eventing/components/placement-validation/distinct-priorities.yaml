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
      messageExpression: >-
        'spec.priority ' + string(object.spec.priority) + ' is taken by PodPlacementConfig ' + params.metadata.name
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
  # The policy runs once for each config in the request's namespace.
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
