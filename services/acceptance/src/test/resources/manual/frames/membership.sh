quorate up
quorate kv put greeting hello

# Through the shim, the fleet's ten newcomers run in the test's JVM too.
cat >cluster/admin/provisioner.json <<END
{
  "place": ["bash", "-c", "echo 127.0.0.1:\$((11000 + 10 * {id}))"],
  "start": ["$PWD/scripts/quorate", "--cluster", "$PWD/cluster", "up", "{id}"],
  "stop": ["$PWD/scripts/quorate", "--cluster", "$PWD/cluster", "down", "{id}"]
}
END

#@ run quorate member add 4
printed 'the learners [4]'
printed 'the members [1, 2, 3, 4, 5, 6, 7]'
printed 'the members [8, 9, 10, 11, 12, 13, 14] and f 2'
prints hello quorate kv get greeting
