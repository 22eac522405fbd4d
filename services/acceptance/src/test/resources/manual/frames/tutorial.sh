if thorough; then export REAL_PROCESSES=1; fi

#@ run kv put greeting
printed hello
#@ run rm -r cluster

cat >Deposit.java <<'END'
#@ paste record Deposit
END
cat >methods <<'END'
#@ paste void snapshot
END
sed '/The next two methods go here/r methods' >Bank.java <<'END'
#@ paste class Bank implements
END
cat >BankTest.java <<'END'
#@ swap .seeds(0, 3) => .seeds(0, 1)
#@ paste class BankTest
END
cat >Teller.java <<'END'
#@ paste class Teller
END

# Here `quorate classpath` is the test's own, which has the test kit.
#@ run -Dquorate.log.level=OFF
printed 'The bank can be replicated.'

#@ run --service Bank
printed 'ada has 500'

# The replica that is killed must be a process of its own.
if ! thorough; then
  quorate down 0
  REAL_PROCESSES=1 quorate up 0
fi
#@ run kill -9
printed 'ada has 750'

#@ after quorate audit => prints '"agree":true' quorate audit --json
#@ run quorate up 0
