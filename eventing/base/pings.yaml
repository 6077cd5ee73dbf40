# Wakes Sluice for its next timer. Sluice writes the schedule and the data, so GitOps tools must ignore both.
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: sluice-timer
  namespace: sluice-system
spec:
  # Parked on the 30th of February.
  schedule: 0 0 0 30 2 *
  timezone: UTC
  contentType: application/json
  data: '{}'
  sink:
    ref: { apiVersion: serving.knative.dev/v1, kind: Service, name: sluice }
    uri: /queue
---
# Sources lose events, so everything is looked at again four times an hour.
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: sluice-resync
  namespace: sluice-system
spec:
  schedule: '*/15 * * * *'
  timezone: UTC
  contentType: application/json
  data: '{"resync":true}'
  sink:
    ref: { apiVersion: serving.knative.dev/v1, kind: Service, name: sluice }
    uri: /queue
