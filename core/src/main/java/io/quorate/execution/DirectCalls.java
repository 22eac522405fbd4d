package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.DirectCall;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.chain.Limits;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.message.ClientMessage.Direct;
import io.quorate.message.ReplyMessage.DirectReply;
import io.quorate.message.Result;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Hands clients' direct calls to the service, and its answers, from any thread, to the network. */
final class DirectCalls {
    static final int IDENTITY_CALLS = 2048;
    static final int TOTAL_CALLS = 8192;
    static final long IDENTITY_BYTES = 64L * Limits.MIB;
    static final long TOTAL_BYTES = 256L * Limits.MIB;

    /** Only the execution thread adds to it. */
    private static final class Use {
        final AtomicInteger calls = new AtomicInteger();
        final AtomicLong bytes = new AtomicLong();

        void add(int count, long size) {
            calls.addAndGet(count);
            bytes.addAndGet(size);
        }

        boolean isBelow(int mostCalls, long mostBytes) {
            return calls.get() < mostCalls && bytes.get() < mostBytes;
        }
    }

    private final Host host;
    private final Machine machine;
    private final Map<Caller, Set<Unanswered>> connections = new LinkedHashMap<>();
    private final Map<String, Use> byIdentity = new HashMap<>();
    private final Use total = new Use();
    private final Deque<Unanswered> waiting = new ArrayDeque<>();

    DirectCalls(Host host, Machine machine) {
        this.host = host;
        this.machine = machine;
    }

    /** Takes a call for the service to see once this instance has been executed. */
    void onCall(Caller caller, Direct call, long instance) {
        Set<Unanswered> open = connections.computeIfAbsent(caller, first -> ConcurrentHashMap.newKeySet());
        Use use = byIdentity.computeIfAbsent(caller.identity(), identity -> new Use());
        if (open.size() < Direct.MOST_UNANSWERED
                && use.isBelow(IDENTITY_CALLS, IDENTITY_BYTES)
                && total.isBelow(TOTAL_CALLS, TOTAL_BYTES)
                && waiting.size() < TOTAL_CALLS
                && call.payload().length <= host.settings().maxRequestBytes()) {
            waiting.add(new Unanswered(caller, call, instance, open, use));
        } else {
            host.count(Event.SHED);
            Result refusal = Results.of(new RefusedException("Replica " + host.self()
                    + " holds too many unanswered direct calls, or this one is past its request.max-bytes"));
            host.network().reply(caller, new DirectReply(call.id(), refusal));
        }
    }

    /** The machine must stand at a decided instance. */
    void serve() {
        while (!waiting.isEmpty()
                && waiting.getFirst().instance <= machine.ledger().instance()) {
            Unanswered call = waiting.removeFirst();
            Result failure = isAdmitted(call.caller) ? machine.service().direct(call) : revoked();
            if (failure != null) {
                call.end(failure);
            }
        }
    }

    /** Without a state to answer from, tells clients not to wait. */
    void declineAll() {
        waiting.forEach(call -> call.end(null));
        waiting.clear();
    }

    /** A caller with a call that waits may have been admitted by a batch that has yet to be executed. */
    void dropRevoked() {
        for (Caller caller : List.copyOf(connections.keySet())) {
            if (!isAdmitted(caller) && waiting.stream().noneMatch(call -> call.caller.equals(caller))) {
                requireNonNull(connections.get(caller)).forEach(call -> call.end(revoked()));
                onClosed(caller);
            }
        }
    }

    void onClosed(Caller caller) {
        Set<Unanswered> open = connections.remove(caller);
        if (open != null) {
            waiting.removeIf(call -> call.caller.equals(caller));
            open.forEach(Unanswered::forget);
            byIdentity.values().removeIf(use -> use.calls.get() == 0);
            machine.service().tell(service -> service.onDisconnect(caller.connection()), 0, 0);
        }
    }

    private boolean isAdmitted(Caller caller) {
        return machine.ledger().admits(caller.identity(), caller.key());
    }

    private static Result revoked() {
        return Results.of(new DeniedException("An administrator has revoked this identity"));
    }

    private final class Unanswered implements DirectCall {
        final Caller caller;
        final long instance;
        private final Direct call;
        private final Set<Unanswered> open;
        private final Use use;

        Unanswered(Caller caller, Direct call, long instance, Set<Unanswered> open, Use use) {
            this.caller = caller;
            this.call = call;
            this.instance = instance;
            this.open = open;
            this.use = use;
            open.add(this);
            use.add(1, call.payload().length);
            total.add(1, call.payload().length);
        }

        @Override
        public byte[] payload() {
            return call.payload();
        }

        @Override
        public String caller() {
            return caller.identity();
        }

        @Override
        public long connection() {
            return caller.connection();
        }

        @Override
        public void reply(byte[] result) {
            end(Results.of(result.clone(), host.settings().maxRequestBytes()));
        }

        @Override
        public void fail(QuorateException failure) {
            end(Results.of(failure));
        }

        void end(@Nullable Result result) {
            if (forget()) {
                host.network().reply(caller, new DirectReply(call.id(), result));
            }
        }

        /** True for one thread, once. */
        boolean forget() {
            boolean first = open.remove(this);
            if (first) {
                use.add(-1, -call.payload().length);
                total.add(-1, -call.payload().length);
            }
            return first;
        }
    }
}
