package io.quorate.runtime;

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
 * One question put to replicas singly, outside any session: for their status, an audit's digest or a checkpoint's
 * chunk. It is made by the asker, and from then on confined to the event loop.
 */
final class Inquiry<A extends Message> {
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

    Inquiry(Message question, Class<A> type, Predicate<A> fits) {
        this.question = question;
        this.type = type;
        this.fits = fits;
    }

    /** After the first answer, the others are waited for no longer than the grace. */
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
     * The replicas to ask again now: one that is starting or overloaded drops questions. A chunk may be slow in coming,
     * so its asker turns to another holder instead.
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

    /** Ends the inquiry if its time is up, or if all have answered and the client knows the views that they name. */
    boolean settle(long now, long knownView) {
        if (now >= deadlineMillis || (awaited.isEmpty() && knownView >= newestView)) {
            outcome.complete(answers);
        }
        return outcome.isDone();
    }
}
