package io.quorate.examples;

import io.quorate.Client;
import io.quorate.kv.Entry;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Lock;
import io.quorate.kv.Operation;
import io.quorate.kv.Outcome;
import io.quorate.kv.Range;
import io.quorate.kv.Transaction;
import io.quorate.kv.Watch;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;

/** A tour of the key-value store. Takes the client directory of a running cluster, such as {@code cluster/client}. */
public final class Stockroom {
    private Stockroom() {}

    public static void main(String[] args) throws InterruptedException {
        try (Client client = Client.connect(Path.of(args[0]))) {
            run(new KeyValueClient(client), System.out);
        }
    }

    static void run(KeyValueClient store, PrintStream out) throws InterruptedException {
        store.putIfAbsent("stock/apples", "10");

        try (Watch watch = store.watch(Range.prefix("stock/"))) {
            // After a crash the application cannot tell whether this ran, so it simply repeats it.
            store.once("delivery 17").add("stock/apples", 5);
            store.once("delivery 17").add("stock/apples", 5);

            try (Lock lock = store.lock("locks/packing", Duration.ofMinutes(1))) {
                // Had this process stalled and lost the lock, the condition would keep it from doing harm.
                Operation<Long> left = Operation.add("stock/apples", -3);
                Outcome outcome =
                        store.run(Transaction.when(lock.held()).then(left, Operation.add("packed/apples", 3)));
                out.println(outcome.succeeded() ? "left: " + outcome.result(left) : "the lock was lost");
            }

            long emptied = store.put("stock/pears", "0");
            for (Entry change = watch.next(); change.revision() < emptied; change = watch.next()) {
                out.println(change.writer() + " set " + change.keyText() + " to " + change.text());
            }
        }
    }
}
