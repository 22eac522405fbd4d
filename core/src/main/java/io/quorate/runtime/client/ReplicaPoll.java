package io.quorate.runtime.client;

import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * One question that is sent to several replicas, and the answer that each of them gives. It is not ordered and needs no
 * session. A client polls for the replicas' status, for the digests of an audit, for proofs of views and for chunks of
 * a checkpoint.
 *
 * <p>The asking thread creates the poll and waits on its outcome. After it has been started, only the event loop may
 * change it.
 */
public final class ReplicaPoll<A extends Message> {
    static final long REPEAT_MILLIS = 1000;

    final Message question;
    final CompletableFuture<Map<Integer, A>> outcome = new CompletableFuture<>();
    private final Class<A> type;
    private final Predicate<A> fits;
    private final Set<Integer> awaited = new HashSet<>();
    private final Map<Integer, A> answers = new TreeMap<>();
    private long deadlineMillis;
    private long graceMillis;
    private long newestView;
    private long askedMillis;

    public ReplicaPoll(Message question, Class<A> type, Predicate<A> fits) {
        this.question = question;
        this.type = type;
        this.fits = fits;
    }

    /**
     * Sets whom to ask and until when. Once the first answer has come, the others are waited for no longer than
     * {@code grace} milliseconds.
     */
    void begin(Collection<Integer> replicas, long deadline, long grace) {
        awaited.addAll(replicas);
        deadlineMillis = deadline;
        graceMillis = grace;
    }

    boolean awaits(int replica) {
        return awaited.contains(replica);
    }

    void onAsked(long now) {
        askedMillis = now;
    }

    /**
     * Returns the replicas to ask again now, because a replica that is starting or overloaded drops questions. A
     * request for a chunk is never repeated, since the chunk may just be slow; its asker tries another replica instead.
     */
    List<Integer> overdue(long now) {
        if (now - askedMillis < REPEAT_MILLIS || question instanceof TransferMessage.FetchChunk) {
            return List.of();
        }
        askedMillis = now;
        return List.copyOf(awaited);
    }

    void onMessage(int replica, Message message, long now) {
        if (type.isInstance(message) && fits.test(type.cast(message)) && awaited.remove(replica)) {
            answers.put(replica, type.cast(message));
            deadlineMillis = Math.min(deadlineMillis, now + graceMillis);
            if (message instanceof ReplyMessage.StatusReport report) {
                newestView = Math.max(newestView, report.view());
            }
        }
    }

    void onUnreachable(int replica) {
        awaited.remove(replica);
    }

    /**
     * Completes the poll if its time is up, or if all replicas have answered and the client has verified the newest
     * view that they name. Returns whether the poll has ended.
     */
    boolean settle(long now, long knownView) {
        if (now >= deadlineMillis || (awaited.isEmpty() && knownView >= newestView)) {
            outcome.complete(answers);
        }
        return outcome.isDone();
    }
}
