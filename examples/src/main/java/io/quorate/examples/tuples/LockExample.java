package io.quorate.examples.tuples;

import io.quorate.Client;
import io.quorate.tuples.Loan;
import io.quorate.tuples.Operation;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.recipes.LeasedLock;
import java.nio.file.Path;
import java.time.Duration;

/** Counts one higher under a lock. Run several at once: no count is lost, even if a holder stalls past its lease. */
public final class LockExample {
    private LockExample() {}

    public static void main(String[] args) throws InterruptedException {
        try (Client client = Client.connect(Path.of(args[0]))) {
            TupleSpace space = new TupleSpace(client);
            LeasedLock lock = new LeasedLock(space, "counter", Duration.ofSeconds(30));
            try (Loan held = lock.acquire(Duration.ofMinutes(1)).orElseThrow()) {
                Pattern counter = Pattern.of("counter", Pattern.ANY);
                long count =
                        1 + space.rdp(counter).map(tuple -> tuple.getLong(1)).orElse(0L);
                // The write happens only if the lock still holds. Outside the space, pass held.number() along with it.
                boolean written = held.giveBack(Operation.inp(counter), Operation.out(Tuple.of("counter", count)));
                System.out.println(written ? "counted " + count : "lost the lock");
            }
        }
    }
}
