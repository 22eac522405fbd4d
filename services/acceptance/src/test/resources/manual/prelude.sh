# What a shell frame builds on. Any command that fails ends it, also within a pipe or a substitution.
#
# `quorate up` and `down` run the replicas in the test's JVM and print nothing. With REAL_PROCESSES=1 exported they are
# the real commands, at a few seconds for each replica.
set -Eeuo pipefail

output=$MANUAL_SCRATCH/output

# A file, because the exit code of a substitution among a command's arguments is lost.
note_failure() { echo "${BASH_LINENO[${#BASH_LINENO[@]} - 2]} $1" >>"$MANUAL_SCRATCH/failures"; }
trap 'note_failure $?' ERR

stop_jobs() { for job in $(jobs -p); do kill "$job" 2>/dev/null || true; done; }
trap stop_jobs EXIT

complain() {
  printf '%s\n' "$@" >&2
  return 1
}

# printed TEXT: the last block wrote that to standard output.
printed() { grep -qF -- "$1" "$output" || complain "The block did not print: $1"; }

# prints TEXT COMMAND..: the command succeeds, and writes that to standard output.
prints() {
  local got
  got=$("${@:2}")
  [[ $got == *"$1"* ]] || complain "It printed: $got"
}

# exits CODE COMMAND..
exits() {
  local code=0
  "${@:2}" || code=$?
  [[ $code == "$1" ]] || complain "It exited with $code."
}

# await COMMAND..: repeats the command until it succeeds.
await() {
  local deadline=$((SECONDS + 45))
  until "$@"; do
    ((SECONDS < deadline)) || complain "It never succeeded."
    sleep 0.05
  done
}

# Whether the build was given -Dmanual.thorough.
thorough() { [[ $MANUAL_THOROUGH == true ]]; }

# Compares a console block's output with standard input, in which ... stands for any text.
shown() {
  local wanted pattern got
  wanted=$(cat)
  pattern=$(sed -e 's/[][\\*?()|]/\\&/g' -e 's/\.\.\./*/g' <<<"$wanted")
  got=$(<"$output")
  # The command is given absolute paths where the page has relative ones.
  [[ ${got//"$PWD/"/} == $pattern ]] || complain "The page shows:" "$wanted"
}

# These JVMs live for seconds, so the optimising compiler would only take a core.
brief=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)
java() { command java "${brief[@]}" "$@"; }
javac() { command javac "${brief[@]/#/-J}" "$@"; }
