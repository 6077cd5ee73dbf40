{{- /* Refuses values that would leave pods or nodes held with nothing to free them. It renders no object. */}}
{{- if ne (toString .Values.enabled) "false" }}

{{- $image := .Values.image | default dict }}
{{- if not (or (kindIs "string" $image) $image.repository) }}
  {{- fail "image is required: set it to what `npm run image` printed, or set image.repository" }}
{{- end }}

{{- range $holds, $function := dict "pods" "pod-placement" "nodes" "static-pod-gate" }}
  {{- if has (index $.Values.gates $holds) (list "policy" "policy-v1beta1" "webhook") }}
    {{- if not (index $.Values.functions $function) }}
      {{- fail (printf "gates.%s needs functions.%s, which lifts that gate" $holds $function) }}
    {{- end }}
    {{- if $.Values.dryRun }}
      {{- fail (printf "gates.%s must be off with dryRun, which lifts no gate" $holds) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- range $name, $_ := .Values.settings }}
  {{- if regexMatch "^(ENABLE_.*|FUNCTIONS|DRY_RUN|REDIS_URL)$" $name }}
    {{- fail (printf "settings.%s cannot be set: use the values functions, dryRun and redis.existingSecret" $name) }}
  {{- end }}
{{- end }}

{{- range $field := list "nodeSelector" "tolerations" "affinity" }}
  {{- if and (index $.Values $field) (eq (include "sluice.knativeFlag" $field) "off") }}
    {{- fail (printf "%s needs kubernetes.podspec-%s: enabled in ConfigMap knative-serving/config-features" $field (lower $field)) }}
  {{- end }}
{{- end }}

{{- if and (.Values.extraCACerts).configMap (.Values.extraCACerts).secret }}
  {{- fail "extraCACerts takes a configMap or a secret, but not both" }}
{{- end }}

{{- if and (.Values.webhook).hostNetwork (has "webhook" (values .Values.gates)) }}
  {{- if eq (include "sluice.webhookPort" .) "10250" }}
    {{- fail "webhook.port cannot be 10250 with webhook.hostNetwork: the kubelet has that port" }}
  {{- end }}
  {{- $labels := ((lookup "v1" "Namespace" "" .Release.Namespace).metadata).labels | default dict }}
  {{- if has (get $labels "pod-security.kubernetes.io/enforce") (list "baseline" "restricted") }}
    {{- fail "webhook.hostNetwork needs the label pod-security.kubernetes.io/enforce=privileged on the namespace" }}
  {{- end }}
{{- end }}

{{- end }}
