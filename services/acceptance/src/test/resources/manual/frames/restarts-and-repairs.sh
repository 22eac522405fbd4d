#@ skip systemctl restart because it needs hosts, which HostsIT gives it

quorate up
quorate kv put greeting hello
quorate backup monday.backup
quorate down

#@ run quorate verify cluster/replica-0
printed 'requests 1'

mv cluster old
#@ run quorate restore old/replica-0
quorate up --cluster new
prints hello quorate kv get greeting --cluster new
quorate down --cluster new

# This service stops its replica at the first command.
quorate up --replicas 1 --service 'io.quorate.acceptance.processes.BackupCommandsTest$Fragile'
exits 2 quorate kv put poison pill 2>caller &
is_stopped() { [[ -n $(find cluster/replica-0 -name stopped-at) ]]; }
await is_stopped
#@ swap skip 4711 => skip 1
#@ run quorate skip
test -f cluster/replica-0/1.skip
wait $!
prints skipped cat caller
