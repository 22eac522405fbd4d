package io.quorate.tuples.recipes;

import static io.quorate.tuples.Pattern.ANY;

import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import java.time.Duration;

/** Holds parties until enough have arrived, each as the tuple {@code ("barrier", name, party)}. Thread-safe. */
public final class Barrier {
    private final TupleSpace space;
    private final String name;
    private final int parties;

    /** A barrier for 1 to 10,000 parties. It stays open once they have come, so give each round a name of its own. */
    public Barrier(TupleSpace space, String name, int parties) {
        this.space = space;
        this.name = name;
        this.parties = parties;
    }

    /** Arrives, and returns whether all did in time. An arrival stays, and counts once however often it is made. */
    public boolean await(String party, Duration timeout) throws InterruptedException {
        Tuple arrival = Tuple.of("barrier", name, party);
        InterruptibleCall.call(() -> space.cas(Pattern.exactly(arrival), arrival));
        return space.awaitCount(Pattern.of("barrier", name, ANY), parties, timeout);
    }

    /** Removes the arrivals. A party that has arrived and not yet passed then waits for new ones. */
    public void clear() {
        while (!space.inAll(Pattern.of("barrier", name, ANY), 1000).isEmpty()) {}
    }
}
