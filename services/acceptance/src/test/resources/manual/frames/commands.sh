#@ run quorate status
printed 'view 0, f 1'

quorate up
quorate kv put state open
#@ run quorate kv txn
prints -5 quorate kv get ann

#@ run quorate shell --json

#@ skip quorate ycsb load because it is a long benchmark, and each line needs a JVM of its own
if thorough; then
  #@ swap count=100000 => count=200
  #@ run quorate ycsb load
  printed '[VERIFY], Return=OK'
fi
quorate down

#@ swap --in-flight 4000 => --in-flight 4000 --warmup 0 --duration 500ms
#@ run quorate bench
printed '"errors":0'
quorate down --cluster echo

#@ run Counter.java counter-data
test "$(<"$output")" = 1
