# Generated from the functions' declarations by `npm run manifests`.
# RBAC cannot narrow a patch, so this policy confines Sluice's accounts to the fields that they write.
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
          "system:serviceaccount:sluice-system:sluice",
          "system:serviceaccount:sluice-system:sluice-gate",
          "system:serviceaccount:sluice-system:sluice-safety-net",
          "system:serviceaccount:sluice-system:sluice-node-safety-net",
          "system:serviceaccount:sluice-system:sluice-pre-delete",
          "system:serviceaccount:sluice-system:sluice-post-delete"
        ]
  variables:
    # Four maps from a resource to the fields that may change. A last `*` stands for any ending, and a first `-`
    # allows only a removal. `sluice manifests` patches the first map, for functions of your own.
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

    # The maps of the old and of the new object, to be compared key by key.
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
    # Their lists that many writers share, to be compared item by item.
    - name: lists
      expression: |-
        [variables.old, variables.new].map(each, {
          'spec.taints.': dyn(each.?spec.?taints.orValue([])),
          'spec.schedulingGates.': dyn(each.?spec.?schedulingGates.orValue([])),
          'status.conditions.': dyn(each.?status.?conditions.orValue([]))
        })
    # These have a comparison of their own, or are the API server's.
    - name: skipped
      expression: |-
        ['metadata', 'metadata.labels', 'metadata.annotations', 'spec', 'spec.taints', 'spec.schedulingGates', 'status',
         'status.conditions', 'webhooks', 'metadata.managedFields', 'metadata.generation', 'metadata.resourceVersion']

    # A mutating webhook may have changed the request. The API server fills in managedFields before it calls one, so
    # they tell the two apart: the request's manager owns all that the request set, and nobody owns what it removed.
    # Beyond ten managers, the API server merges some into `ancient-changes`.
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
    # Where that evidence is complete. It would miss a removal deep inside a spec, so only two specs are listed:
    # a pod's cannot lose a field, and the timer's has none that matters.
    - name: traced
      expression: |-
        variables.manager == '' || size(variables.owners) == 0 ? [] :
          ['metadata.labels.', 'metadata.annotations.'] + (variables.resource in ['pods', 'pingsources'] ? ['spec.'] : [])

    # Lists of the request's changes, each with `+` if it sets a field and `-` if it removes one.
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
