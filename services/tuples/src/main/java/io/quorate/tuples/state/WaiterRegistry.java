package io.quorate.tuples.state;

import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleRequest;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the waiters of all spaces, finds them by ticket or by their session's key, and enforces the limits on them.
 * Each waiter has a timer whose number is its ticket.
 */
public final class WaiterRegistry {
    private record Name(long session, long key) implements Comparable<Name> {
        /** Keeps the hash map fast even if a client picks keys that collide. */
        @Override
        public int compareTo(Name other) {
            return session == other.session ? Long.compare(key, other.key) : Long.compare(session, other.session);
        }
    }

    private final NavigableMap<Long, TupleWaiter> byTicket = new TreeMap<>();
    private final Map<Name, TupleWaiter> byName = new HashMap<>();
    private final Map<String, Long> bytesByIdentity = new HashMap<>();
    private final TupleMemoryBudget memory;
    private long bytes;

    WaiterRegistry(TupleMemoryBudget memory) {
        this.memory = memory;
    }

    public Collection<TupleWaiter> all() {
        return byTicket.values();
    }

    public @Nullable TupleWaiter find(long ticket) {
        return byTicket.get(ticket);
    }

    public @Nullable TupleWaiter find(long session, long key) {
        return byName.get(new Name(session, key));
    }

    public void requireRoom(StoredSpace space, TupleCaller caller, TupleRequest.Await request) {
        if (find(caller.session(), request.key()) != null) {
            throw new ServiceException("The session has a wait with this key already.");
        }
        byte[] pattern = request.op().pattern();
        TupleLimits.require(
                bytesByIdentity.getOrDefault(caller.identity(), 0L) + pattern.length <= TupleLimits.OWN_WAITING_BYTES,
                "bytes of one identity's waiting patterns",
                TupleLimits.OWN_WAITING_BYTES);
        TupleLimits.require(
                bytes + pattern.length <= TupleLimits.WAITING_BYTES,
                "bytes of waiting patterns",
                TupleLimits.WAITING_BYTES);
        space.waiting.requireRoom(caller.identity(), pattern);
        memory.requireRoomToHold(caller.identity(), TupleMemoryBudget.ofWaiter(pattern));
    }

    public void add(TupleWaiter waiter) {
        byTicket.put(waiter.ticket(), waiter);
        byName.put(new Name(waiter.caller().session(), waiter.request().key()), waiter);
        account(waiter, 1);
        waiter.space().waiting.add(waiter);
    }

    public void remove(TupleWaiter waiter, Step step) {
        byTicket.remove(waiter.ticket());
        byName.remove(new Name(waiter.caller().session(), waiter.request().key()));
        account(waiter, -1);
        waiter.space().waiting.remove(waiter);
        step.cancelTimer(waiter.ticket());
    }

    private void account(TupleWaiter waiter, long sign) {
        long change = sign * waiter.pattern().length;
        bytes += change;
        memory.hold(waiter.caller().identity(), sign * TupleMemoryBudget.ofWaiter(waiter.pattern()));
        bytesByIdentity.merge(waiter.caller().identity(), change, (had, more) -> had + more == 0 ? null : had + more);
    }
}
