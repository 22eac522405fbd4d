package io.quorate.client;

import static java.util.Objects.requireNonNull;

import io.quorate.DisagreementException;
import io.quorate.QuorateException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaClock;
import io.quorate.message.ClientMessage.AskLate;
import io.quorate.message.ReplyMessage.LateReply;
import io.quorate.message.RequestResult;
import io.quorate.message.ResultContent;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.RequestSlot;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tracks a session's parked calls. A parked command's first result only says that the service will answer later. This
 * class counts the replicas' later answers, asks again for missing ones, and has the replicas end a wait whose deadline
 * is near.
 *
 * <p>Replicas keep a parked command until its client releases it, so a release is sent for every call that has ended.
 * An answer is accepted once enough replicas give it that one of them is truthful.
 */
final class ParkedCalls {
    /**
     * How often to ask for answers. One may have been lost, or a replica may have got it by state transfer and never
     * sent it.
     */
    private static final long ASK_MILLIS = 1000;

    /** How long a release waits to share a bundle with other calls. */
    private static final long RELEASE_MILLIS = 250;

    /**
     * The limit on answers that too few replicas have confirmed yet. Beyond it only digests are kept, and the bytes are
     * requested again once enough replicas agree.
     */
    private static final long HELD_BYTES = 64L * ProtocolLimits.MIB;

    private static final int MOST_SLOTS = 4096;

    private record ReplicaAnswer(Digest digest, byte @Nullable [] bytes) {}

    private static final class Waiting {
        final ClientCall call;
        final Map<Integer, ReplicaAnswer> answers = new TreeMap<>();

        /** Whether the call is confirmed as parked. One replica's late answer can arrive before that. */
        boolean parked;

        /** The digest on which enough replicas agree, while none of them has sent the full answer. */
        @Nullable
        Digest agreed;

        int ticksAgreed;

        Waiting(ClientCall call) {
            this.call = call;
        }
    }

    private final SessionId session;
    private final KnownReplicas replicas;
    private final ReplicaClock clock;
    private final UnsentCalls backlog;
    private final Map<RequestSlot, Waiting> waiting = new LinkedHashMap<>();
    private final Deque<RequestSlot> finished = new ArrayDeque<>();
    private long heldBytes;
    private long askMillis;
    private long releaseMillis = Long.MAX_VALUE;

    ParkedCalls(SessionId session, KnownReplicas replicas, ReplicaClock clock, UnsentCalls backlog) {
        this.session = session;
        this.replicas = replicas;
        this.clock = clock;
        this.backlog = backlog;
    }

    /** Forgets what the replicas have said. They are asked again at the next tick. */
    void recount() {
        for (Waiting entry : waiting.values()) {
            entry.answers.clear();
            entry.agreed = null;
        }
        heldBytes = 0;
        askMillis = clock.monotonicMillis();
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    void onParked(RequestSlot slot, ClientCall call) {
        if (call.isDone()) {
            forget(slot, 0);
        } else {
            call.onParked(clock.monotonicMillis());
            await(slot, call).parked = true;
        }
    }

    /** Releases a command whose first result the client will never learn, in case it was parked. */
    void onUnknown(RequestSlot slot) {
        forget(slot, 0);
    }

    private Waiting await(RequestSlot slot, ClientCall call) {
        if (waiting.isEmpty()) {
            askMillis = clock.monotonicMillis() + ASK_MILLIS;
        }
        return waiting.computeIfAbsent(slot, first -> new Waiting(call));
    }

    /**
     * Counts a late answer. {@code unsettled} is the call at the answer's slot, if it still waits for its first result.
     */
    void onReply(int replica, LateReply reply, @Nullable ClientCall unsettled) {
        Waiting entry = unsettled == null ? waiting.get(reply.slot()) : await(reply.slot(), unsettled);
        if (entry == null) {
            return;
        }
        ReplicaAnswer answer = reply.content() instanceof ResultContent.Whole whole
                ? new ReplicaAnswer(Digest.of(whole.bytes()), whole.bytes())
                : new ReplicaAnswer(((ResultContent.Digested) reply.content()).digest(), null);
        drop(entry.answers.put(replica, answer));
        heldBytes += size(answer);
        List<Integer> agreeing = agreeing(entry, answer.digest);
        if (replicas.quorum().vouchedBy(agreeing.size())) {
            entry.agreed = answer.digest;
            for (int voter : agreeing) {
                byte[] bytes = requireNonNull(entry.answers.get(voter)).bytes;
                if (bytes != null) {
                    deliver(entry.call, bytes);
                    forget(reply.slot(), RELEASE_MILLIS);
                    return;
                }
            }
        }
        if (heldBytes > HELD_BYTES && size(answer) > ResultContent.SMALL_BYTES) {
            drop(entry.answers.put(replica, new ReplicaAnswer(answer.digest, null)));
        }
    }

    private List<Integer> agreeing(Waiting entry, Digest digest) {
        return replicas.view().ids().stream()
                .filter(replica -> {
                    ReplicaAnswer answer = entry.answers.get(replica);
                    return answer != null && answer.digest.equals(digest);
                })
                .toList();
    }

    private static void deliver(ClientCall call, byte[] result) {
        try {
            call.end(ByteReader.whole(result, RequestResult::decode));
        } catch (MalformedException e) {
            call.end(new DisagreementException("More replicas than the cluster tolerates sent a malformed result"));
        }
    }

    private void forget(RequestSlot slot, long delayMillis) {
        discard(slot);
        finished.add(slot);
        releaseMillis = Math.min(releaseMillis, clock.monotonicMillis() + delayMillis);
    }

    private void discard(RequestSlot slot) {
        Waiting entry = waiting.remove(slot);
        if (entry != null) {
            entry.answers.values().forEach(this::drop);
        }
    }

    private void drop(@Nullable ReplicaAnswer answer) {
        heldBytes -= answer == null ? 0 : size(answer);
    }

    private static int size(ReplicaAnswer answer) {
        return answer.bytes == null ? 0 : answer.bytes.length;
    }

    void onTick() {
        long now = clock.monotonicMillis();
        List<RequestSlot> over = new ArrayList<>();
        Deque<RequestSlot> ending = new ArrayDeque<>();
        Set<Integer> holders = new TreeSet<>();
        waiting.forEach((slot, entry) -> {
            if (entry.call.expireParked(now)) {
                over.add(slot);
            } else if (entry.call.beginsEndingWait(now)) {
                ending.add(slot);
            } else if (entry.agreed != null && entry.ticksAgreed++ % (ASK_MILLIS / ClientNode.TICK_MILLIS) == 1) {
                holders.addAll(agreeing(entry, entry.agreed));
            }
        });
        for (RequestSlot slot : over) {
            if (requireNonNull(waiting.get(slot)).parked) {
                forget(slot, 0);
            } else {
                discard(slot);
            }
        }
        queue(RequestKind.END_WAIT, ending);
        holders.forEach(replica -> replicas.send(replica, new AskLate(session, replicas.replier(), true)));
        if (now >= askMillis) {
            askMillis = now + ASK_MILLIS;
            replicas.ready().forEach(this::ask);
        }
        if (now >= releaseMillis) {
            queueReleases();
        }
    }

    /** Asks a replica for the answers that it holds. This also tells it which connection the session now uses. */
    void ask(int replica) {
        if (!waiting.isEmpty()) {
            replicas.send(replica, new AskLate(session, replicas.replier(), false));
        }
    }

    /**
     * Queues the releases ahead of other calls, so that no later command finds one still parked whose caller has seen
     * it end.
     */
    void queueReleases() {
        releaseMillis = Long.MAX_VALUE;
        queue(RequestKind.RELEASE, finished);
    }

    /** Empties the queue of slots into as few requests as will hold them. */
    private void queue(RequestKind operation, Deque<RequestSlot> all) {
        int most = Math.min(MOST_SLOTS, (replicas.sizeLimit().bytes() - Integer.BYTES) / RequestSlot.BYTES);
        while (!all.isEmpty()) {
            List<RequestSlot> slots = new ArrayList<>();
            while (!all.isEmpty() && slots.size() < Math.max(1, most)) {
                slots.add(all.removeFirst());
            }
            backlog.addFirst(new SlotRequest(operation, writer -> writer.putList(slots)));
        }
    }

    /**
     * Passes every parked call to {@code unfinished}, and drops the queued requests about them. In another session
     * their slots would name other commands.
     */
    void abandon(Consumer<ClientCall> unfinished) {
        waiting.values().forEach(entry -> unfinished.accept(entry.call));
        waiting.clear();
        backlog.removeIf(call -> call instanceof SlotRequest);
    }

    private static final class SlotRequest extends ClientCall {
        SlotRequest(RequestKind operation, Encodable slots) {
            super(operation, slots.toBytes(), Long.MAX_VALUE);
            rankAs(Rank.CLEAN_UP);
        }

        @Override
        protected void succeed(byte[] result) {}

        /** Does nothing. This request fails only when the session ends, which releases all its commands anyway. */
        @Override
        protected void fail(QuorateException failure) {}
    }
}
