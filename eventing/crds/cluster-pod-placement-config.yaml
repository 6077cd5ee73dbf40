apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpodplacementconfigs.multiarch.openshift.io
spec:
  group: multiarch.openshift.io
  scope: Cluster
  names:
    kind: ClusterPodPlacementConfig
    listKind: ClusterPodPlacementConfigList
    plural: clusterpodplacementconfigs
    singular: clusterpodplacementconfig
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Fallback, type: string, jsonPath: .spec.fallbackArchitecture }
        - { name: Scoring, type: boolean, jsonPath: .spec.plugins.nodeAffinityScoring.enabled }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema: &schema
        openAPIV3Schema:
          description: Turns the pod gate on, and sets the placement defaults of the whole cluster.
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata:
              type: object
              properties:
                name: { type: string, enum: [cluster] }
            spec:
              type: object
              properties:
                namespaceSelector:
                  description: The namespaces whose new pods are gated. Absent or empty, it selects them all.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      description: Labels that must all be present, with these values.
                      type: object
                      additionalProperties: { type: string }
                    matchExpressions:
                      description: Conditions that must all hold.
                      type: array
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: { type: string, description: The label to look at. }
                          operator: { type: string, description: 'In, NotIn, Exists or DoesNotExist.' }
                          values:
                            description: At least one for In and NotIn; none for the others.
                            type: array
                            x-kubernetes-list-type: atomic
                            items: { type: string }
                fallbackArchitecture:
                  description: Required of a pod whose images cannot be inspected. If empty, any node will do.
                  type: string
                  default: ''
                  enum: ['', amd64, arm64, ppc64le, s390x]
                logVerbosity:
                  description: Ignored by Sluice, which reads LOG_LEVEL.
                  type: string
                  default: Normal
                  enum: [Normal, Debug, Trace, TraceAll]
                plugins:
                  type: object
                  properties:
                    nodeAffinityScoring:
                      description: Adds preferred node affinity, so that the scheduler leans to some architectures.
                      type: object
                      required: [enabled, platforms]
                      properties:
                        enabled: { type: boolean, description: 'If false, the platforms are ignored.' }
                        platforms:
                          description: The architectures to prefer, each at most once.
                          type: array
                          minItems: 1
                          items:
                            type: object
                            required: [architecture, weight]
                            properties:
                              architecture:
                                description: A value of the node label kubernetes.io/arch.
                                type: string
                                enum: [amd64, arm64, ppc64le, s390x]
                              weight:
                                description: How much a node of this architecture gains in the scheduler's scoring.
                                type: integer
                                format: int32
                                minimum: 1
                                maximum: 100
                    execFormatErrorMonitor:
                      description: Ignored by Sluice.
                      type: object
                      required: [enabled]
                      properties:
                        enabled: { type: boolean }
            status:
              description: Sluice writes none. It keeps what the Multiarch Tuning Operator wrote.
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: { type: string, maxLength: 316 }
                      status: { type: string, enum: ['True', 'False', Unknown] }
                      reason: { type: string, minLength: 1, maxLength: 1024 }
                      message: { type: string, maxLength: 32768 }
                      lastTransitionTime: { type: string, format: date-time }
                      observedGeneration: { type: integer, format: int64, minimum: 0 }
    - name: v1alpha1
      served: true
      storage: false
      deprecated: true
      deprecationWarning: multiarch.openshift.io/v1alpha1 is deprecated; use v1beta1.
      subresources: { status: {} }
      # The same schema: there is no conversion, so a write through a smaller one would drop fields.
      schema: *schema
