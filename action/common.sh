# shellcheck shell=bash
# The start of both steps. They keep to Bash 3.2, which is the version on macOS.
set -euo pipefail

# The runner obeys commands in a step's output, and ours quotes inputs and objects' names. One stream keeps the order.
exec 2>&1
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
trap 'printf "\n::%s::\n" "$resume"' EXIT

# shellcheck disable=SC2034
folder=$(mktemp -d "$RUNNER_TEMP/winddown.XXXXXX")

fail() {
  echo "error: $1"
  exit "${2:-2}"
}
