# For the few small pods that free held ones. In a full cluster a gated pod cannot preempt until one of these has run.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: sluice
# The highest value below the system's own classes.
value: 1000000000
description: Sluice's safety net, webhook and Redis.
---
# A class is open to the whole cluster, and this one preempts all but system pods.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sluice-priority
spec:
  # It sees every new pod, and must never be the reason that others cannot start.
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE] }
  validations:
    - expression: object.spec.?priorityClassName.orValue('') != 'sluice' || request.namespace == 'sluice-system'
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
