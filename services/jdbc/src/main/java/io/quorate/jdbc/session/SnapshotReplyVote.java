package io.quorate.jdbc.session;

import io.quorate.QuorateException;
import io.quorate.UnavailableException;
import io.quorate.jdbc.protocol.SqlReply;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Counts the replicas' replies to one query on a snapshot. A reply is confirmed once f+1 replicas have given the same
 * bytes, because at least one of them is then correct. Replies that say the snapshot is lost do not count as votes.
 */
final class SnapshotReplyVote {
    private static final ByteBuffer LOST = ByteBuffer.wrap(SqlReply.Signal.LOST.encode());

    /**
     * How long to wait for the last f replicas, once all the others have replied and more than f of them have lost the
     * snapshot.
     */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private final int replicas;

    /**
     * The most replicas that may lie in a Byzantine cluster of this size. It is computed from the number of members
     * alone, so it can differ from the f that the cluster is configured with.
     */
    private final int liars;

    private final Map<Object, Integer> votes = new HashMap<>();
    private final CompletableFuture<Optional<byte[]>> confirmed = new CompletableFuture<>();
    private final CompletableFuture<Boolean> doubtful = new CompletableFuture<>();
    private int heard;
    private int lost;
    private int mostVotes;

    /** Takes the pending calls, one to each member. */
    SnapshotReplyVote(List<CompletableFuture<byte[]>> calls) {
        replicas = calls.size();
        liars = (replicas - 1) / 3;
        for (CompletableFuture<byte[]> call : calls) {
            var unused = call.whenComplete((reply, failure) -> count(call));
        }
    }

    /**
     * Returns the confirmed reply, or null if none can be confirmed in time. A failure that f+1 replicas report is
     * thrown.
     */
    @Nullable
    SqlReply await(CallDeadline deadline) throws SQLException {
        deadline.await(CompletableFuture.anyOf(confirmed, doubtful));
        deadline.await(confirmed, deadline.remaining(GRACE));
        try {
            return confirmed.getNow(Optional.empty()).map(SqlReply::decode).orElse(null);
        } catch (CompletionException e) {
            throw deadline.failure((QuorateException) e.getCause(), false);
        }
    }

    private synchronized void count(CompletableFuture<byte[]> call) {
        heard++;
        QuorateException failure = call.isCancelled() ? null : RemoteDatabase.failureOf(call);
        if (failure != null) {
            if (!(failure instanceof UnavailableException) && vote(failure.toString())) {
                confirmed.completeExceptionally(failure);
            }
        } else if (call.isCancelled() || ByteBuffer.wrap(call.join()).equals(LOST)) {
            lost++;
        } else if (vote(ByteBuffer.wrap(call.join()))) {
            confirmed.complete(Optional.of(call.join()));
        }
        if (mostVotes + replicas - heard <= liars) {
            confirmed.complete(Optional.empty());
        } else if (lost > liars && heard >= replicas - liars) {
            doubtful.complete(true);
        }
    }

    private boolean vote(Object word) {
        int same = votes.merge(word, 1, Integer::sum);
        mostVotes = Math.max(mostVotes, same);
        return same > liars;
    }
}
