package io.quorate.kv.state;

import io.quorate.RefusedException;
import java.util.HashMap;
import java.util.Map;

/**
 * Limits a resource, such as leases or watches, both in total and for each identity, so that one identity cannot take
 * all of it.
 */
final class PerIdentityLimit {
    private final String unit;
    private final long most;
    private final long mostOfOne;
    private final Map<String, Long> taken = new HashMap<>();
    private long total;

    PerIdentityLimit(String unit, long most, long mostOfOne) {
        this.unit = unit;
        this.most = most;
        this.mostOfOne = mostOfOne;
    }

    void requireRoom(String identity) {
        if (total >= most || taken.getOrDefault(identity, 0L) >= mostOfOne) {
            throw new RefusedException("The store keeps at most " + mostOfOne + " " + unit + " for one identity and "
                    + most + " in all. There is room again when some have ended.");
        }
    }

    void add(String identity, long amount) {
        total += amount;
        taken.merge(identity, amount, (had, more) -> had + more == 0 ? null : had + more);
    }
}
