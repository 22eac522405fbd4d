#@ run --service io.quorate.examples.Counter
prints '"agree":true' quorate audit --json
