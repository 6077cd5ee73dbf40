#!/usr/bin/env bash
# Checks the alert rules and runs their cases. Needs promtool, which reads rules only outside a PrometheusRule.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

sed '1,/^spec:$/d' ../../eventing/alerts/rules.yaml >"$scratch/rules.yaml"
cp cases.yaml "$scratch"
promtool check rules --lint-fatal "$scratch/rules.yaml"
promtool test rules "$scratch/cases.yaml"
