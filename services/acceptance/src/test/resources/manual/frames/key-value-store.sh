quorate up --replicas 1
quorate client add billing
quorate client add intern

#@ run kv access set billing
quorate kv put config/rate 3
prints 3 quorate kv get config/rate --as billing
exits 4 quorate kv put config/rate 0 --as billing
exits 4 quorate kv get config/rate --as intern

#@ after after the theft => quorate kv put billing/total stolen --as billing
#@ run kv rewind --by billing
printed stolen
printed 'Would rewind 1 key'
printed 'Rewound 1 key'
exits 1 grep stolen before.csv
exits 1 quorate kv get billing/total
