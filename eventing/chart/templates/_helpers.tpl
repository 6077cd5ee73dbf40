{{- /* The data of ConfigMap `sluice`, as JSON: what the components set, and the value `settings` over it. */}}
{{- define "sluice.settings" }}
  {{- $all := include "sluice.componentSettings" . | fromYaml }}
  {{- range $name, $value := .Values.settings }}
    {{- $_ := set $all $name (kindIs "string" $value | ternary $value (toJson $value)) }}
  {{- end }}
  {{- toJson $all }}
{{- end }}

{{- /* An image's reference. It takes the root context, the value, and the default as REPOSITORY:TAG. */}}
{{- define "sluice.image" }}
  {{- $value := index . 1 | default dict }}
  {{- $default := index . 2 | splitList ":" }}
  {{- if kindIs "string" $value }}
    {{- $value }}
  {{- else }}
    {{- $repository := $value.repository | default (first $default) }}
    {{- with $value.registry | default ((first .).Values.global).imageRegistry }}
      {{- $repository = printf "%s/%s" . (regexReplaceAll "^(localhost|[^/]*[.:][^/]*)/" $repository "") }}
    {{- end }}
    {{- /* A number from a values file is a float, which only toJson prints in full. */}}
    {{- $tag := $value.tag }}
    {{- if kindIs "float64" $tag }}{{ $tag = toJson $tag }}{{ end }}
    {{- $repository }}
    {{- if or $tag (not $value.digest) }}:{{ $tag | default (last $default) }}{{ end }}
    {{- with $value.digest }}@{{ . }}{{ end }}
  {{- end }}
{{- end }}

{{- /* Several lists of pull secrets as one, in JSON. Other charts also take bare names under `global`. */}}
{{- define "sluice.pullSecrets" }}
  {{- $all := list }}
  {{- range . }}
    {{- range . }}
      {{- $all = append $all (kindIs "string" . | ternary (dict "name" .) .) }}
    {{- end }}
  {{- end }}
  {{- uniq $all | toJson }}
{{- end }}

{{- /* Whether Knative Serving takes this field of a pod: on, off, or nothing if its settings cannot be seen. */}}
{{- define "sluice.knativeFlag" }}
  {{- with lookup "v1" "ConfigMap" "knative-serving" "config-features" }}
    {{- $state := get (.data | default dict) (printf "kubernetes.podspec-%s" (lower $)) }}
    {{- has (lower $state) (list "enabled" "allowed") | ternary "on" "off" }}
  {{- end }}
{{- end }}

{{- /* On the node's own network, 10250 is the kubelet's. */}}
{{- define "sluice.webhookPort" }}
  {{- (.Values.webhook).port | default ((.Values.webhook).hostNetwork | empty | ternary 10250 10263) | int }}
{{- end }}

{{- /*
The data of Secret `sluice-redis`. An upgrade repeats it, or `--force-replace` would empty it while Redis keeps the
password. An install makes it, so that a rollback has it too. With no cluster to ask, as under Argo CD, there is none:
the Redis pod fills it in.
*/}}
{{- define "sluice.redisData" }}
  {{- $stored := lookup "v1" "Secret" .Release.Namespace "sluice-redis" }}
  {{- if ($stored.data).url }}
    {{- dict "url" $stored.data.url | toJson }}
  {{- else if and .Release.IsInstall (lookup "v1" "Namespace" "" "kube-system") }}
    {{- dict "url" (printf "redis://:%s@sluice-redis:6379" (randAlphaNum 48) | b64enc) | toJson }}
  {{- end }}
{{- end }}
