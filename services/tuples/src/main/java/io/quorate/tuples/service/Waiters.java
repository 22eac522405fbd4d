package io.quorate.tuples.service;

import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Request;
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
final class Waiters {
    private record Name(long session, long key) implements Comparable<Name> {
        /** Keeps the hash map fast even if a client picks keys that collide. */
        @Override
        public int compareTo(Name other) {
            return session == other.session ? Long.compare(key, other.key) : Long.compare(session, other.session);
        }
    }

    private final NavigableMap<Long, Waiter> byTicket = new TreeMap<>();
    private final Map<Name, Waiter> byName = new HashMap<>();
    private final Map<String, Long> bytesByIdentity = new HashMap<>();
    private final Memory memory;
    private long bytes;

    Waiters(Memory memory) {
        this.memory = memory;
    }

    Collection<Waiter> all() {
        return byTicket.values();
    }

    @Nullable
    Waiter find(long ticket) {
        return byTicket.get(ticket);
    }

    @Nullable
    Waiter find(long session, long key) {
        return byName.get(new Name(session, key));
    }

    void requireRoom(Space space, Caller caller, Request.Await request) {
        if (find(caller.session(), request.key()) != null) {
            throw new ServiceException("The session has a wait with this key already.");
        }
        byte[] pattern = request.op().pattern();
        Limits.require(
                bytesByIdentity.getOrDefault(caller.identity(), 0L) + pattern.length <= Limits.OWN_WAITING_BYTES,
                "bytes of one identity's waiting patterns",
                Limits.OWN_WAITING_BYTES);
        Limits.require(
                bytes + pattern.length <= Limits.WAITING_BYTES, "bytes of waiting patterns", Limits.WAITING_BYTES);
        space.waiting.requireRoom(caller.identity(), pattern);
        memory.requireRoomToHold(caller.identity(), Memory.ofWaiter(pattern));
    }

    void add(Waiter waiter) {
        byTicket.put(waiter.ticket(), waiter);
        byName.put(new Name(waiter.caller().session(), waiter.request().key()), waiter);
        account(waiter, 1);
        waiter.space().waiting.add(waiter);
    }

    void remove(Waiter waiter, Step step) {
        byTicket.remove(waiter.ticket());
        byName.remove(new Name(waiter.caller().session(), waiter.request().key()));
        account(waiter, -1);
        waiter.space().waiting.remove(waiter);
        step.cancelTimer(waiter.ticket());
    }

    private void account(Waiter waiter, long sign) {
        long change = sign * waiter.pattern().length;
        bytes += change;
        memory.hold(waiter.caller().identity(), sign * Memory.ofWaiter(waiter.pattern()));
        bytesByIdentity.merge(waiter.caller().identity(), change, (had, more) -> had + more == 0 ? null : had + more);
    }
}
