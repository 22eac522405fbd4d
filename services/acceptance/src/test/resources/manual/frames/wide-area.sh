#@ after start each replica => quorate up
#@ run quorate member place
printed 'the network takes'
