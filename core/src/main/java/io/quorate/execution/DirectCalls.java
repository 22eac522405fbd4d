package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.DirectCall;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.accounting.Accounts;
import io.quorate.accounting.FairQueue;
import io.quorate.accounting.IdentityAccount;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.chain.Limits;
import io.quorate.chain.SizeLimit;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.message.ClientMessage.Direct;
import io.quorate.message.ReplyMessage.DirectReply;
import io.quorate.message.Result;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Hands clients' direct calls to the service, and its answers, from any thread, to the network. Both happen only while
 * the {@link QuorumContact} is confirmed, since the caller may otherwise have been revoked without this replica knowing.
 */
final class DirectCalls {
    static final int IDENTITY_CALLS = 2048;
    static final int TOTAL_CALLS = 8192;
    static final long TOTAL_BYTES = 256L * Limits.MIB;

    /**
     * What an identity may have open however much the others hold. A full pool cannot evict instead, since ending a call
     * would not make the service let go of it.
     */
    private static final int ASSURED_CALLS = 16;

    private static final int ASSURED_BYTES = 256 * 1024;

    /** How long a call waits for a quorum's confirmation, which a replica that has just started lacks. */
    private static final long CONFIRMATION_MILLIS = 1000;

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

    /** Calls that end together do so in this order, so that a simulated run can be repeated. */
    private static final Comparator<Unanswered> BY_ARRIVAL = Comparator.comparingLong(call -> call.arrivalNumber);

    private final Host host;
    private final IdentityAccounts accounts;
    private final Machine machine;
    private final QuorumContact contact;
    private final Map<Caller, Set<Unanswered>> connections = new LinkedHashMap<>();
    private final Map<String, Use> byIdentity = new HashMap<>();
    private long arrivals;
    private final Use total = new Use();

    /** Each call counts as one byte. The limits are checked before a call is offered, so none is refused or evicted. */
    private final FairQueue<Unanswered> waiting = new FairQueue<>(Long.MAX_VALUE, evicted -> {});

    DirectCalls(Accounts accounts, Machine machine) {
        this.host = accounts.host();
        this.accounts = accounts.identities();
        this.machine = machine;
        contact = new QuorumContact(host.clock());
    }

    QuorumContact contact() {
        return contact;
    }

    /** Takes a call for the service to see once this instance has been executed. */
    void onCall(Caller caller, Direct call, long instance) {
        Set<Unanswered> open = connections.computeIfAbsent(caller, first -> new ConcurrentSkipListSet<>(BY_ARRIVAL));
        Use use = byIdentity.computeIfAbsent(caller.identity(), identity -> new Use());
        long mostBytes = Math.min(TOTAL_BYTES, host.settings().heap().heapBytes() / 8);
        boolean assured = use.isBelow(ASSURED_CALLS, ASSURED_BYTES - call.payload().length);
        if (open.size() < Direct.MOST_UNANSWERED
                && use.isBelow(IDENTITY_CALLS, mostBytes / 4)
                && (assured || (total.isBelow(TOTAL_CALLS, mostBytes) && waiting.bytes() < TOTAL_CALLS))
                && call.payload().length <= sizeLimit().bytes()) {
            var unused = waiting.offer(caller.identity(), 1, new Unanswered(caller, call, instance, open, use));
        } else {
            host.count(Event.SHED);
            Result refusal = Results.of(new RefusedException(
                    "Replica " + host.self() + " holds too many unanswered direct calls, or this one is too large: "
                            + sizeLimit().describe()));
            host.network().reply(caller, new DirectReply(call.id(), refusal));
        }
    }

    private SizeLimit sizeLimit() {
        return new SizeLimit(host.settings().maxRequestBytes(), machine.ledger().agreedHeap());
    }

    /** The machine must stand at a decided instance. Returns whether more calls may be ready. */
    boolean serve() {
        contact.onExecuted(machine.ledger().view(), machine.ledger().instance());
        return waiting.drainOneTurn(
                host.clock(),
                call -> contact.isConfirmed()
                        && call.instance <= machine.ledger().instance()
                        && !accounts.of(call.caller()).isOverTime(),
                this::begin);
    }

    private void begin(Unanswered call) {
        call.begun = true;
        Result failure = isAdmitted(call.caller) ? handOver(call) : revoked();
        if (failure != null) {
            call.end(failure);
        }
    }

    /** The network charges the caller for the answer's bytes, whenever the service gives it. */
    private @Nullable Result handOver(Unanswered call) {
        IdentityAccount account = accounts.of(call.caller());
        account.beginWork(1, call.payload().length);
        Result failure = machine.service().direct(call);
        account.endWork(0);
        return failure;
    }

    /** Ends the calls that the service has, and those that have waited for long enough, unless a quorum confirms. */
    void dropUnconfirmed() {
        if (total.calls.get() == 0 || contact.isConfirmed()) {
            return;
        }
        waiting.drain(call -> host.now() - call.arrivalMillis >= CONFIRMATION_MILLIS, call -> call.end(null));
        for (Set<Unanswered> open : connections.values()) {
            open.stream()
                    .filter(call -> call.begun)
                    .sorted(Comparator.comparingLong(call -> call.call.id()))
                    .forEach(call -> call.end(unconfirmed()));
        }
    }

    /** Without a state to answer from, tells clients not to wait. */
    void declineAll() {
        waiting.drain(any -> true, call -> call.end(null));
    }

    /** A caller whose call waits for a batch that has yet to be executed may be admitted by that batch. */
    void dropRevoked() {
        for (Caller caller : List.copyOf(connections.keySet())) {
            Set<Unanswered> open = requireNonNull(connections.get(caller));
            if (!isAdmitted(caller)
                    && open.stream()
                            .allMatch(call -> call.instance <= machine.ledger().instance())) {
                open.forEach(call -> call.end(revoked()));
                onClosed(caller);
            }
        }
    }

    void onClosed(Caller caller) {
        Set<Unanswered> open = connections.remove(caller);
        if (open != null) {
            waiting.drainAnywhere(call -> call.caller.equals(caller), dropped -> {});
            open.forEach(Unanswered::forget);
            byIdentity.values().removeIf(use -> use.calls.get() == 0);
            machine.service().tell(service -> service.onDisconnect(caller.connection()), 0, 0);
        }
    }

    private boolean isAdmitted(Caller caller) {
        return machine.ledger().admits(caller.identity(), caller.key());
    }

    /** The service has seen the call, so its caller must not be told that it never ran. */
    private Result unconfirmed() {
        return Result.failed("Replica " + host.self() + " gives no answer, since no quorum has confirmed its state for "
                + QuorumContact.WINDOW_MILLIS / 1000 + " s");
    }

    private static Result revoked() {
        return Results.of(new DeniedException("An administrator has revoked this identity"));
    }

    private final class Unanswered implements DirectCall {
        final Caller caller;
        final long instance;
        final long arrivalNumber = arrivals++;
        final long arrivalMillis = host.now();

        /** Whether it has left the queue. Only the execution thread uses it. */
        boolean begun;

        /** Taken on arrival, since the service may reply on any thread. */
        private final SizeLimit limit = sizeLimit();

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
            end(Results.of(result.clone(), limit));
        }

        @Override
        public void fail(QuorateException failure) {
            end(Results.of(failure));
        }

        void end(@Nullable Result result) {
            if (forget()) {
                host.network()
                        .reply(
                                caller,
                                new DirectReply(
                                        call.id(), result == null || contact.isConfirmed() ? result : unconfirmed()));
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
