#@ skip quorate demo because ArchiveIT runs the demo, and `mvn verify -Pacceptance` is the build that runs this test

# The real `up` and `down`, which the other pages do without. One process shows as much as four.
export REAL_PROCESSES=1
#@ swap quorate up => quorate up --replicas 1
#@ run kv put greeting
printed hello
printed 'Replicas [0] have stopped.'
