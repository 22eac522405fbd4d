package io.quorate.examples.tuples;

import io.quorate.Client;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.recipes.Election;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Leads for some seconds, and resigns. Takes a name and the seconds. Kill it, and another leads within its lease. */
public final class ElectionExample {
    private ElectionExample() {}

    public static void main(String[] args) throws InterruptedException {
        try (Client client = Client.connect(Path.of(args[0]))) {
            Election election = new Election(new TupleSpace(client), "scheduler", Duration.ofSeconds(30));
            try (Election.Leadership leadership =
                    election.campaign(args[1], Duration.ofHours(1)).orElseThrow()) {
                election.leader(Duration.ZERO).ifPresent(leader -> System.out.println(leader.candidate() + " leads"));
                leadership
                        .ended()
                        .completeOnTimeout(null, Long.parseLong(args[2]), TimeUnit.SECONDS)
                        .join();
            }
        }
    }
}
