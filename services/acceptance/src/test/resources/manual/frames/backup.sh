quorate up
quorate kv put greeting hello

#@ run quorate backup monday.backup
quorate down

#@ run quorate restore monday.backup
quorate up --cluster new
prints hello quorate kv get greeting --cluster new
quorate down --cluster new
