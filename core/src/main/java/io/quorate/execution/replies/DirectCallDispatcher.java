package io.quorate.execution.replies;

import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.DirectCall;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.accounting.FairQueue;
import io.quorate.accounting.IdentityAccount;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.accounting.ReplicaAccounts;
import io.quorate.execution.service.ServiceResults;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.message.ClientMessage.Direct;
import io.quorate.message.ReplyMessage.DirectReply;
import io.quorate.message.RequestResult;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.limits.RequestSizeLimit;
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
 * Passes clients' direct calls to the service, and sends back its answers. A direct call goes to one replica and is not
 * ordered. The service may answer it later, from any thread.
 *
 * <ul>
 *   <li>Calls are started and answered only while {@link QuorumFreshness} confirms that the state is recent. Otherwise
 *       a replica that is cut off would serve a caller who has been revoked since.
 *   <li>Unanswered calls are limited for each connection, for each identity and in total, so that they cannot fill
 *       the heap.
 *   <li>Each call is answered at most once, whichever threads try to end it.
 * </ul>
 */
public final class DirectCallDispatcher {
    static final int IDENTITY_CALLS = 2048;
    static final int TOTAL_CALLS = 8192;
    static final long TOTAL_BYTES = 256L * ProtocolLimits.MIB;

    /**
     * Each identity may have this many calls open even when the total limit is reached. Evicting other calls instead
     * would free nothing, because the service would still hold them.
     */
    private static final int ASSURED_CALLS = 16;

    private static final int ASSURED_BYTES = 256 * 1024;

    /**
     * How long a call waits for a quorum to confirm the state. A replica that has just started has no confirmation yet.
     */
    private static final long CONFIRMATION_MILLIS = 1000;

    /**
     * Counts open calls and their bytes. Only the execution thread increases the counts, but any thread may decrease
     * them.
     */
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

    private final ReplicaHost host;
    private final IdentityAccounts accounts;
    private final ReplicatedStateMachine machine;
    private final QuorumFreshness freshness;
    private final Map<ClientConnectionId, Set<Unanswered>> connections = new LinkedHashMap<>();
    private final Map<String, Use> byIdentity = new HashMap<>();
    private long arrivals;
    private final Use total = new Use();

    /**
     * The calls that have not been started. The limits are checked before a call is queued, so the queue refuses and
     * evicts none. Each call is queued with a size of 1, so the queue's byte count is its length.
     */
    private final FairQueue<Unanswered> waiting = new FairQueue<>(Long.MAX_VALUE, evicted -> {});

    public DirectCallDispatcher(ReplicaAccounts accounts, ReplicatedStateMachine machine) {
        this.host = accounts.host();
        this.accounts = accounts.identities();
        this.machine = machine;
        freshness = new QuorumFreshness(host.clock());
    }

    public QuorumFreshness freshness() {
        return freshness;
    }

    /** Queues a call, which the service will see once this instance has been executed. */
    public void onCall(ClientConnectionId caller, Direct call, long instance) {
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
            host.count(CountedEvent.SHED);
            RequestResult refusal = ServiceResults.of(new RefusedException(
                    "Replica " + host.self() + " holds too many unanswered direct calls, or this one is too large: "
                            + sizeLimit().describe()));
            host.network().reply(caller, new DirectReply(call.id(), refusal));
        }
    }

    private RequestSizeLimit sizeLimit() {
        return new RequestSizeLimit(
                host.settings().maxRequestBytes(), machine.ledger().agreedHeap());
    }

    /** Starts one turn's calls, and returns whether more may be ready. The state must stand at a decided instance. */
    public boolean serve() {
        freshness.onExecuted(machine.ledger().view(), machine.ledger().instance());
        return waiting.drainOneTurn(
                host.clock(),
                call -> freshness.isConfirmed()
                        && call.instance <= machine.ledger().instance()
                        && !accounts.of(call.caller()).isOverTime(),
                this::begin);
    }

    private void begin(Unanswered call) {
        call.begun = true;
        RequestResult failure = isAdmitted(call.caller) ? handOver(call) : revoked();
        if (failure != null) {
            call.end(failure);
        }
    }

    /** Calls the service and charges its time. The answer's bytes are charged by the network when it is sent. */
    private @Nullable RequestResult handOver(Unanswered call) {
        IdentityAccount account = accounts.of(call.caller());
        account.beginWork(1, call.payload().length);
        RequestResult failure = machine.service().direct(call);
        account.endWork(0);
        return failure;
    }

    /**
     * If no quorum confirms the state, fails the calls that have been started and declines those that have waited too
     * long.
     */
    public void dropUnconfirmed() {
        if (total.calls.get() == 0 || freshness.isConfirmed()) {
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

    /** Declines the queued calls, so that clients do not wait for a replica that has no usable state. */
    public void declineAll() {
        waiting.drain(any -> true, call -> call.end(null));
    }

    /**
     * Fails the calls of revoked callers. A caller is spared while one of its calls waits for a later instance, because
     * that instance may be the one that admits it.
     */
    public void dropRevoked() {
        for (ClientConnectionId caller : List.copyOf(connections.keySet())) {
            Set<Unanswered> open = requireNonNull(connections.get(caller));
            if (!isAdmitted(caller)
                    && open.stream()
                            .allMatch(call -> call.instance <= machine.ledger().instance())) {
                open.forEach(call -> call.end(revoked()));
                onClosed(caller);
            }
        }
    }

    public void onClosed(ClientConnectionId caller) {
        Set<Unanswered> open = connections.remove(caller);
        if (open != null) {
            waiting.drainAnywhere(call -> call.caller.equals(caller), dropped -> {});
            open.forEach(Unanswered::forget);
            byIdentity.values().removeIf(use -> use.calls.get() == 0);
            machine.service().deliverNotice(service -> service.onDisconnect(caller.connection()), 0, 0);
        }
    }

    private boolean isAdmitted(ClientConnectionId caller) {
        return machine.ledger().admits(caller.identity(), caller.key());
    }

    /**
     * The failure for a call that the service has seen. Declining it would wrongly tell the caller that it never ran.
     */
    private RequestResult unconfirmed() {
        return RequestResult.failed(
                "Replica " + host.self() + " gives no answer, since no quorum has confirmed its state for "
                        + QuorumFreshness.WINDOW_MILLIS / 1000 + " s");
    }

    private static RequestResult revoked() {
        return ServiceResults.of(new DeniedException("An administrator has revoked this identity"));
    }

    private final class Unanswered implements DirectCall {
        final ClientConnectionId caller;
        final long instance;
        final long arrivalNumber = arrivals++;
        final long arrivalMillis = host.now();

        /** Whether the call has left the queue. Only the execution thread uses this. */
        boolean begun;

        /** The limit is captured on arrival, because the thread that answers may not read the ledger. */
        private final RequestSizeLimit limit = sizeLimit();

        private final Direct call;
        private final Set<Unanswered> open;
        private final Use use;

        Unanswered(ClientConnectionId caller, Direct call, long instance, Set<Unanswered> open, Use use) {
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
            end(ServiceResults.of(result.clone(), limit));
        }

        @Override
        public void fail(QuorateException failure) {
            end(ServiceResults.of(failure));
        }

        /**
         * Sends the result unless the call has already ended. Null declines the call, which tells the client that it
         * did not run.
         */
        void end(@Nullable RequestResult result) {
            if (forget()) {
                host.network()
                        .reply(
                                caller,
                                new DirectReply(
                                        call.id(), result == null || freshness.isConfirmed() ? result : unconfirmed()));
            }
        }

        /** Removes the call from the open ones. Of all threads that try, exactly one gets true. */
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
