package io.quorate.ledger;

import io.quorate.chain.Operation;
import io.quorate.chain.Order;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.message.Result;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The last order that an administrator gave for each client name. An order either binds the name to one key or revokes
 * it. A name with no order is admitted with any certificate that the cluster's authority issued.
 */
final class Identities {
    static final int MOST = 100_000;

    private final Map<String, Order> byName = new TreeMap<>();

    boolean admits(String name, Digest key) {
        Order last = byName.get(name);
        return last == null || (last.key().equals(key) && !key.equals(Digest.ZERO));
    }

    /**
     * Runs an administrator's order. The result is one byte, which says whether the name had an earlier order. If the
     * order changes anything, {@code onChanged} is given the name.
     */
    Result obey(Operation operation, byte[] payload, Consumer<String> onChanged) {
        Order order;
        try {
            Source.require(operation == Operation.ADMINISTER, "an administrator's session calls no service");
            order = Source.whole(payload, Order::decode);
        } catch (MalformedException e) {
            return Result.failed("The request is no order");
        }
        if (order.name().equals(Order.ADMINISTRATOR)) {
            return Result.failed("The administrator's own identity cannot be changed");
        }
        if (byName.size() >= MOST && !byName.containsKey(order.name())) {
            return Result.failed("A cluster keeps track of at most " + MOST + " client names");
        }
        Order before = byName.put(order.name(), order);
        if (!order.equals(before)) {
            onChanged.accept(order.name());
        }
        return new Result(Result.Outcome.OK, new byte[] {(byte) (before == null ? 0 : 1)});
    }

    void add(Order obeyed) {
        byName.put(obeyed.name(), obeyed);
    }

    Collection<Order> all() {
        return byName.values();
    }
}
