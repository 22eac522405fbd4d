# Ends a program and all that it has started, when the command says so, dies or stalls. See ProgramUnderLease.java.
#
# The first line of input is the program's process id, which is also its session's. Each further line has two numbers of
# milliseconds: how long to wait for the next line, and the time between SIGTERM and SIGKILL if none comes.
trap '' HUP INT TERM

read -r program || exit 0
patience=5000 grace=0
while ((patience > 0)); do
  printf -v seconds '%d.%03d' $((patience / 1000)) $((patience % 1000))
  read -r -t "$seconds" next_patience next_grace || break
  patience=$next_patience grace=$next_grace
  # This lets the program start.
  ((patience == 0)) || exec 9</dev/null
done

# A process counts if it is in the program's session, or if its parent counts. The second finds those that have left it.
declare -A known=([$program]=1)
find_living() {
  # A child may be listed before its parent, so the search is repeated until it finds no more.
  local before=0
  while ((${#known[@]} > before)); do
    before=${#known[@]}
    search
  done
  ((${#living[@]} > 0))
}

search() {
  living=()
  local file stat pid state parent session
  for file in /proc/[0-9]*/stat; do
    stat=
    read -r -d '' stat <"$file"
    pid=${stat%% *}
    # The name before these fields may hold any character.
    set -- ${stat##*) }
    state=$1 parent=$2 session=$4
    [[ -n $session && $state != [ZX] ]] || continue
    if [[ $session == "$program" || -n ${known[$pid]} || -n ${known[$parent]} ]]; then
      known[$pid]=1
      living+=("$pid")
    fi
  done
}

# In hundredths of a second, by a clock that is never set.
read_clock() {
  read -r now _ </proc/uptime
  now=$((10#${now/./}))
}

read_clock
deadline=$((now + grace / 10))
find_living || exit 0
kill -TERM "${living[@]}"
kill -CONT "${living[@]}"
while find_living && read_clock && ((now < deadline)); do sleep 0.02; done

# Again and again, since they may be starting others. One that this user may not signal is given up on.
for ((round = 0; round < 100; round++)); do
  find_living || break
  kill -KILL "${living[@]}"
  sleep 0.01
done
