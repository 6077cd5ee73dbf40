# Wakes Sluice for its next timer. Sluice writes the schedule and the data. Neither is given here, so that an apply
# leaves them alone and shows no drift. Until the first ping, Knative's default of every minute holds.
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: sluice-timer
  namespace: sluice-system
spec:
  timezone: UTC
  contentType: application/json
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
