# The `quorate` of the frames, which hands its words to the test's JVM. ShellRun sets calls, port and launcher above.
set -eu
# The pages run side by side, perhaps on a busy machine. A page's own --timeout comes later, and wins.
set -- --timeout 45s "$@"

call=$(mktemp -d "$calls/XXXXXXXX")
printf '%s\0' "$PWD" "${QUORATE_CLUSTER:-cluster}" "${REAL_PROCESSES:-}" "$@" >"$call/words"
cat >"$call/in"
exec 3<>"/dev/tcp/127.0.0.1/$port"
printf %s "${call##*/}" >&3
read -r code <&3
exec 3<&-

[[ $code != launch ]] || exec "${launcher[@]}" "$@" <"$call/in"
cat "$call/err" >&2
cat "$call/out"
exit "$code"
