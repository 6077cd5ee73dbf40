# Generated from the functions' declarations by `npm run manifests`.
{{- if (ne (toString .Values.enabled) "false") }}
---
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: sluice
  namespace: {{ .Release.Namespace | quote }}
  labels:
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    metadata:
      annotations: {{ merge (dict "autoscaling.knative.dev/min-scale" (toString .Values.minScale) "kube-sluice.dev/settings-checksum" (include "sluice.settings" . | sha256sum)) (fromJson `{"dapr.io/enabled":"false","autoscaling.knative.dev/min-scale":"0","autoscaling.knative.dev/max-scale":"2"}`) (.Values.podAnnotations | default dict) | toJson }}
      {{- if .Values.podLabels }}
      labels: {{ toJson .Values.podLabels }}
      {{- end }}
    spec:
      serviceAccountName: sluice
      containers:
        - image: {{ include "sluice.image" (list . .Values.image (print ":" .Chart.AppVersion)) | quote }}
          envFrom:
            - configMapRef:
                name: sluice
          env:
            - name: ADDRESS
              value: 0.0.0.0
            - name: REDIS_URL
              valueFrom:
                secretKeyRef:
                  name: {{ .Values.redis.existingSecret | default "sluice-redis" | quote }}
                  key: url
            {{- if (or (.Values.extraCACerts).configMap (.Values.extraCACerts).secret) }}
            - name: NODE_EXTRA_CA_CERTS
              value: /etc/sluice/ca/ca.crt
            {{- end }}
          readinessProbe:
            httpGet:
              path: /health/readiness
          livenessProbe:
            httpGet:
              path: /health/liveness
          {{- if .Values.resources }}
          resources: {{ mergeOverwrite (fromJson `{"requests":{"cpu":"100m","memory":"128Mi"},"limits":{"memory":"1Gi"}}`) .Values.resources | toJson }}
          {{- else }}
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 1Gi
          {{- end }}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          {{- if (or (.Values.extraCACerts).configMap (.Values.extraCACerts).secret) }}
          volumeMounts:
            - name: ca
              mountPath: /etc/sluice/ca
              readOnly: true
          {{- end }}
      {{- if (or .Values.nodeSelector (eq (include "sluice.knativeFlag" "nodeSelector") "on")) }}
      nodeSelector: {{ mergeOverwrite (fromJson `{"kubernetes.io/os":"linux"}`) (.Values.nodeSelector | default dict) | toJson }}
      {{- end }}
      {{- if (or .Values.tolerations (eq (include "sluice.knativeFlag" "tolerations") "on")) }}
      tolerations: {{ concat (fromJsonArray `[{"key":"kube-sluice.dev/static-pods-pending","operator":"Exists"},{"key":"startup-taint.cluster-autoscaler.kubernetes.io/kube-sluice-static-pods","operator":"Exists"},{"key":"readiness.k8s.io/kube-sluice","operator":"Exists"}]`) (.Values.tolerations | default list) | toJson }}
      {{- end }}
      {{- if .Values.affinity }}
      affinity: {{ toJson .Values.affinity }}
      {{- end }}
      {{- if (or (.Values.global).imagePullSecrets .Values.imagePullSecrets) }}
      imagePullSecrets: {{ include "sluice.pullSecrets" (list (.Values.global).imagePullSecrets .Values.imagePullSecrets) }}
      {{- end }}
      {{- if (or (.Values.extraCACerts).configMap (.Values.extraCACerts).secret) }}
      volumes:
        - name: ca
          {{- if (.Values.extraCACerts).configMap }}
          configMap:
            name: {{ quote (.Values.extraCACerts).configMap }}
            items:
              - key: {{ (.Values.extraCACerts).key | default "ca.crt" | quote }}
                path: ca.crt
          {{- end }}
          {{- if (.Values.extraCACerts).secret }}
          secret:
            secretName: {{ quote (.Values.extraCACerts).secret }}
            items:
              - key: {{ (.Values.extraCACerts).key | default "ca.crt" | quote }}
                path: ca.crt
          {{- end }}
      {{- end }}
{{- end }}
