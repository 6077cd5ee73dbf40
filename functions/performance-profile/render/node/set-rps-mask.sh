#!/usr/bin/env bash
# Usage: set-rps-mask.sh DEVPATH MASK
# Sets the CPUs that process the packets of one receive queue, or of every receive queue of a network device.
set -euo pipefail
shopt -s nullglob

root=${SLUICE_NODE_ROOT:-}
devpath=${1:?the path of a queue or a device is required}
mask=${2:?a CPU mask is required}

# The path has been through a unit's name, from which a "-" can come back as "\x2d", as "x2d" or as "/".
if [[ ! -e $root/sys/$devpath ]]; then
  devpath=$(sed -E 's/\\?x2d/-/g; s|/queues/rx/|/queues/rx-|' <<<"$devpath")
fi

if [[ $devpath == */queues/rx-* ]]; then
  queues=("$root/sys/$devpath")
else
  queues=("$root/sys/$devpath"/queues/rx-*)
fi

# A device can be renamed, or move into a pod, at any moment: only a queue that is still there can fail.
status=0
for queue in ${queues[@]+"${queues[@]}"}; do
  if ! echo "$mask" 2>/dev/null >"$queue/rps_cpus" && [[ -e $queue/rps_cpus ]]; then
    echo "cannot write $mask to $queue/rps_cpus" >&2
    status=1
  fi
done
exit "$status"
