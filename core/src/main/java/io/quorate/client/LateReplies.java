package io.quorate.client;

import static java.util.Objects.requireNonNull;

import io.quorate.DisagreementException;
import io.quorate.QuorateException;
import io.quorate.chain.Limits;
import io.quorate.chain.Operation;
import io.quorate.chain.SessionId;
import io.quorate.chain.Slot;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.host.Clock;
import io.quorate.message.ClientMessage.AskLate;
import io.quorate.message.Content;
import io.quorate.message.ReplyMessage.LateReply;
import io.quorate.message.Result;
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
final class LateReplies {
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
    private static final long HELD_BYTES = 64L * Limits.MIB;

    private static final int MOST_SLOTS = 4096;

    private record Word(Digest digest, byte @Nullable [] bytes) {}

    private static final class Waiting {
        final Call call;
        final Map<Integer, Word> words = new TreeMap<>();

        /** Whether the call is confirmed as parked. One replica's late answer can arrive before that. */
        boolean parked;

        /** The digest on which enough replicas agree, while none of them has sent the full answer. */
        @Nullable
        Digest agreed;

        int ticksAgreed;

        Waiting(Call call) {
            this.call = call;
        }
    }

    private final SessionId session;
    private final Group group;
    private final Clock clock;
    private final Backlog backlog;
    private final Map<Slot, Waiting> waiting = new LinkedHashMap<>();
    private final Deque<Slot> finished = new ArrayDeque<>();
    private long heldBytes;
    private long askMillis;
    private long releaseMillis = Long.MAX_VALUE;

    LateReplies(SessionId session, Group group, Clock clock, Backlog backlog) {
        this.session = session;
        this.group = group;
        this.clock = clock;
        this.backlog = backlog;
    }

    /** Forgets what the replicas have said. They are asked again at the next tick. */
    void recount() {
        for (Waiting entry : waiting.values()) {
            entry.words.clear();
            entry.agreed = null;
        }
        heldBytes = 0;
        askMillis = clock.monotonicMillis();
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    void onParked(Slot slot, Call call) {
        if (call.isDone()) {
            forget(slot, 0);
        } else {
            call.onParked(clock.monotonicMillis());
            await(slot, call).parked = true;
        }
    }

    /** Releases a command whose first result the client will never learn, in case it was parked. */
    void onUnknown(Slot slot) {
        forget(slot, 0);
    }

    private Waiting await(Slot slot, Call call) {
        if (waiting.isEmpty()) {
            askMillis = clock.monotonicMillis() + ASK_MILLIS;
        }
        return waiting.computeIfAbsent(slot, first -> new Waiting(call));
    }

    /**
     * Counts a late answer. {@code unsettled} is the call at the answer's slot, if it still waits for its first result.
     */
    void onReply(int replica, LateReply reply, @Nullable Call unsettled) {
        Waiting entry = unsettled == null ? waiting.get(reply.slot()) : await(reply.slot(), unsettled);
        if (entry == null) {
            return;
        }
        Word word = reply.content() instanceof Content.Whole whole
                ? new Word(Digest.of(whole.bytes()), whole.bytes())
                : new Word(((Content.Digested) reply.content()).digest(), null);
        drop(entry.words.put(replica, word));
        heldBytes += size(word);
        List<Integer> agreeing = agreeing(entry, word.digest);
        if (group.quorum().vouchedBy(agreeing.size())) {
            entry.agreed = word.digest;
            for (int voter : agreeing) {
                byte[] bytes = requireNonNull(entry.words.get(voter)).bytes;
                if (bytes != null) {
                    deliver(entry.call, bytes);
                    forget(reply.slot(), RELEASE_MILLIS);
                    return;
                }
            }
        }
        if (heldBytes > HELD_BYTES && size(word) > Content.SMALL_BYTES) {
            drop(entry.words.put(replica, new Word(word.digest, null)));
        }
    }

    private List<Integer> agreeing(Waiting entry, Digest digest) {
        return group.view().ids().stream()
                .filter(replica -> {
                    Word word = entry.words.get(replica);
                    return word != null && word.digest.equals(digest);
                })
                .toList();
    }

    private static void deliver(Call call, byte[] result) {
        try {
            call.end(Source.whole(result, Result::decode));
        } catch (MalformedException e) {
            call.end(new DisagreementException("More replicas than the cluster tolerates sent a malformed result"));
        }
    }

    private void forget(Slot slot, long delayMillis) {
        discard(slot);
        finished.add(slot);
        releaseMillis = Math.min(releaseMillis, clock.monotonicMillis() + delayMillis);
    }

    private void discard(Slot slot) {
        Waiting entry = waiting.remove(slot);
        if (entry != null) {
            entry.words.values().forEach(this::drop);
        }
    }

    private void drop(@Nullable Word word) {
        heldBytes -= word == null ? 0 : size(word);
    }

    private static int size(Word word) {
        return word.bytes == null ? 0 : word.bytes.length;
    }

    void onTick() {
        long now = clock.monotonicMillis();
        List<Slot> over = new ArrayList<>();
        Deque<Slot> ending = new ArrayDeque<>();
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
        for (Slot slot : over) {
            if (requireNonNull(waiting.get(slot)).parked) {
                forget(slot, 0);
            } else {
                discard(slot);
            }
        }
        queue(Operation.END_WAIT, ending);
        holders.forEach(replica -> group.send(replica, new AskLate(session, group.replier(), true)));
        if (now >= askMillis) {
            askMillis = now + ASK_MILLIS;
            group.ready().forEach(this::ask);
        }
        if (now >= releaseMillis) {
            queueReleases();
        }
    }

    /** Asks a replica for the answers that it holds. This also tells it which connection the session now uses. */
    void ask(int replica) {
        if (!waiting.isEmpty()) {
            group.send(replica, new AskLate(session, group.replier(), false));
        }
    }

    /**
     * Queues the releases ahead of other calls, so that no later command finds one still parked whose caller has seen
     * it end.
     */
    void queueReleases() {
        releaseMillis = Long.MAX_VALUE;
        queue(Operation.RELEASE, finished);
    }

    /** Empties the queue of slots into as few requests as will hold them. */
    private void queue(Operation operation, Deque<Slot> all) {
        int most = Math.min(MOST_SLOTS, (group.sizeLimit().bytes() - Integer.BYTES) / Slot.BYTES);
        while (!all.isEmpty()) {
            List<Slot> slots = new ArrayList<>();
            while (!all.isEmpty() && slots.size() < Math.max(1, most)) {
                slots.add(all.removeFirst());
            }
            backlog.addFirst(new SlotRequest(operation, sink -> sink.putList(slots)));
        }
    }

    /**
     * Passes every parked call to {@code unfinished}, and drops the queued requests about them. In another session
     * their slots would name other commands.
     */
    void abandon(Consumer<Call> unfinished) {
        waiting.values().forEach(entry -> unfinished.accept(entry.call));
        waiting.clear();
        backlog.removeIf(call -> call instanceof SlotRequest);
    }

    private static final class SlotRequest extends Call {
        SlotRequest(Operation operation, Encodable slots) {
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
