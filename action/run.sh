# shellcheck shell=bash source-path=SCRIPTDIR
# Plans, writes the plan to the job summary, and for `destroy` approves that plan alone.
# shellcheck source=common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# GitHub drops a summary of over 1 MiB altogether. The rest is left for the result.
PLAN_BYTES=1000000
RESULT_BYTES=8000

plan=$folder/plan.md
log=$folder/log

# Adds the end of the log to the summary as an indented code block, which no text can close.
summarize_log() {
  printf '\n## %s\n\n' "$1"
  tail -c "$RESULT_BYTES" "$log" | tr '\r' '\n' | sed 's/^/    /'
} >>"$GITHUB_STEP_SUMMARY"

refuse() {
  echo "$1" >"$log"
  summarize_log 'Nothing was deleted'
  fail "$1" 3
}

[[ $INPUT_COMMAND =~ ^(plan|destroy)$ ]] || fail "command must be plan or destroy, not \"$INPUT_COMMAND\""
# An output of a job that was skipped, or a misspelt one, is empty. That must not approve every plan.
[ -n "$INPUT_EXPECT_PLAN" ] || fail 'expect-plan is empty. Give the digest of a plan, or leave the input out'
[[ $INPUT_ARGS =~ [^[:space:]] ]] || fail 'args must name a target, such as: namespace preview-42'

# xargs splits at spaces and honours quotes, but expands nothing. It would keep a CR or a shell's line continuation in a word.
lines=${INPUT_ARGS//$'\r\n'/$'\n'}
lines=${lines//$'\\\n'/}
xargs printf '%s\0' <<<"${lines//$'\r'/ }" >"$folder/args" || fail 'args cannot be split into words'
args=(${INPUT_REASON:+"--reason=$INPUT_REASON"})
while IFS= read -r -d '' word; do args+=("$word"); done <"$folder/args"

# `plan` has none of the flags that approve a run, so args that pass here cannot approve one below.
code=0
winddown plan --output=markdown "${args[@]}" </dev/null >"$plan" 2>"$log" || code=$?
cat "$plan" "$log"
if [ "$code" != 0 ]; then
  summarize_log 'There is no plan'
  exit "$code"
fi

# shellcheck disable=SC2016
digest=$(sed -n 's/^- Digest: `\([0-9a-f]*\)`$/\1/p' "$plan")
[[ $digest =~ ^[0-9a-f]+$ ]] || fail 'winddown printed no plan in Markdown. Leave --output and --help out of args'
printf 'digest=%s\nplan-file=%s\n' "$digest" "$plan" >>"$GITHUB_OUTPUT"

is_whole=true
if [ "$(($(wc -c <"$plan")))" -le "$PLAN_BYTES" ]; then
  cat "$plan"
else
  is_whole=false
  head -c "$PLAN_BYTES" "$plan" | sed '$d'
  printf '\n**This is only the start of the plan.** The log of the step has all of it.\n'
fi >>"$GITHUB_STEP_SUMMARY"

if [ "$INPUT_EXPECT_PLAN" != any ] && [ "$INPUT_EXPECT_PLAN" != "$digest" ]; then
  refuse "The plan has changed: its digest is $digest, not $INPUT_EXPECT_PLAN."
fi
[ "$INPUT_COMMAND" = destroy ] || exit 0
if ! $is_whole && [ "$INPUT_EXPECT_PLAN" = any ]; then
  refuse "The summary cannot show the whole plan. Review it in the log, and run again with expect-plan: $digest"
fi

following=(${INPUT_TIMEOUT:+--wait "--timeout=$INPUT_TIMEOUT"})
winddown destroy "--expect-plan=$digest" ${following[@]+"${following[@]}"} "${args[@]}" </dev/null 2>&1 | tee "$log" ||
  code=$?
if [ "$code" = 0 ]; then summarize_log 'Destroyed'; else summarize_log "The destroy did not finish (exit code $code)"; fi
exit "$code"
