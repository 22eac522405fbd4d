package io.quorate.durability.backup;

import io.quorate.Progress;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.crypto.Digest;
import io.quorate.maintenance.BackupSource;
import io.quorate.membership.Quorum;
import io.quorate.message.TransferMessage.Chunk;
import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Downloads a backup's state, whose digest f+1 replicas have reported, from one replica at a time and a few chunks
 * ahead.
 *
 * <p>A sender that is silent or slow goes to the back of the queue, and the next one continues where it stopped. Wrong
 * bytes show only in the digest at the end, and may then have come from any of the senders. After that each sender
 * starts from the beginning, so that the next wrong digest identifies its sender.
 */
final class BackupDownload {
    private static final int WINDOW_CHUNKS = 8;

    /**
     * The time that a sender has for one window of chunks. It doubles with each of its turns, so a slow link succeeds
     * in the end.
     */
    private static final long WINDOW_MILLIS = 3000;

    /** A sender is dropped after this many turns whose bytes had to be thrown away. */
    private static final int WASTED_TURNS = 4;

    private static final long PAUSE_MILLIS = 50;
    private static final long PIN_MILLIS = 30_000;

    private enum Outcome {
        FINISHED,
        SILENT,
        GONE
    }

    private final BackupSource cluster;
    private final VouchedBackupState state;
    private final BackupDraft draft;
    private final Progress progress;
    private final Quorum quorum;
    private final Deque<Integer> line;
    private final Map<Integer, Integer> turns = new HashMap<>();
    private final Map<Integer, Integer> wasted = new HashMap<>();
    private final Map<Integer, String> complaints = new TreeMap<>();
    private final Set<Integer> authors = new HashSet<>();
    private final MessageDigest hash = Digest.sha256();
    private OutputStream out;
    private long received;
    private boolean resumes = true;
    private Stopwatch stall = new Stopwatch();
    private Stopwatch pinned = new Stopwatch();

    BackupDownload(BackupSource cluster, VouchedBackupState state, BackupDraft draft, Progress progress)
            throws IOException {
        this.cluster = cluster;
        this.state = state;
        this.draft = draft;
        this.progress = progress;
        quorum = cluster.view().quorum();
        line = new ArrayDeque<>(state.senders());
        out = draft.rewrite();
    }

    /** Fills the draft. Returns false if the replicas no longer hold the state. */
    boolean run() throws IOException, InterruptedException {
        pin();
        int gone = 0;
        while (!line.isEmpty() && stall.millis() < cluster.timeoutMillis()) {
            int sender = line.removeFirst();
            Outcome outcome = takeFrom(sender);
            if (outcome == Outcome.FINISHED) {
                if (Digest.finish(hash).equals(state.digest())) {
                    return true;
                }
                resumes = false;
                if (authors.size() == 1) {
                    complain(sender, "sent other bytes than were vouched for");
                } else {
                    line.addFirst(sender);
                }
            } else if (outcome == Outcome.GONE) {
                complain(sender, "does not hold the state");
                if (quorum.outnumbersFaults(++gone)) {
                    return false;
                }
            } else {
                complain(sender, "is silent or too slow");
                if (resumes || received == 0 || wasted.merge(sender, 1, Integer::sum) < WASTED_TURNS) {
                    line.addLast(sender);
                }
                Thread.sleep(PAUSE_MILLIS);
            }
            if (!resumes) {
                restart();
            }
        }
        StringBuilder message = new StringBuilder("No replica sent the whole state.");
        complaints.forEach((id, complaint) -> message.append(" Replica " + id + " " + complaint + "."));
        throw new UnavailableException(message.toString(), false);
    }

    private Outcome takeFrom(int sender) throws IOException, InterruptedException {
        long windowMillis = WINDOW_MILLIS << Math.min(turns.merge(sender, 1, Integer::sum) - 1, 10);
        // Limit the wait for one chunk, so that f silent senders still leave time for a correct one.
        long chunkMillis = cluster.timeoutMillis() / (quorum.f() + 1);
        Deque<Future<Optional<byte[]>>> asked = new ArrayDeque<>();
        long requested = received;
        Stopwatch window = new Stopwatch();
        for (long chunks = 1; received < state.bytes(); chunks++) {
            for (; asked.size() < WINDOW_CHUNKS && requested < state.bytes(); requested += Chunk.BYTES) {
                asked.add(cluster.fetch(sender, state.digest(), requested, 2 * windowMillis));
            }
            byte[] bytes = await(asked.removeFirst(), Math.min(chunkMillis, windowMillis - window.millis()));
            if (bytes == null) {
                return Outcome.SILENT;
            }
            if (bytes.length != Math.min(Chunk.BYTES, state.bytes() - received)) {
                return Outcome.GONE;
            }
            accept(sender, bytes);
            if (chunks % WINDOW_CHUNKS == 0) {
                window = new Stopwatch();
            }
        }
        return Outcome.FINISHED;
    }

    private void accept(int sender, byte[] bytes) throws IOException {
        out.write(bytes);
        hash.update(bytes);
        authors.add(sender);
        received += bytes.length;
        progress.report("Fetching from replica " + sender, received, state.bytes());
        stall = new Stopwatch();
        if (pinned.millis() > PIN_MILLIS) {
            pin();
        }
    }

    private static byte @Nullable [] await(Future<Optional<byte[]>> chunk, long millis) throws InterruptedException {
        try {
            return chunk.get(millis, TimeUnit.MILLISECONDS).orElse(null);
        } catch (TimeoutException e) {
            return null;
        } catch (ExecutionException e) {
            throw new RefusedException("The client was closed during the backup.");
        }
    }

    /**
     * Asks the waiting replicas for the empty chunk at the end, which makes them keep the state in case they are
     * needed.
     */
    private void pin() {
        pinned = new Stopwatch();
        for (int replica : line) {
            var unused = cluster.fetch(replica, state.digest(), state.bytes(), WINDOW_MILLIS);
        }
    }

    private void restart() throws IOException {
        out = draft.rewrite();
        hash.reset();
        authors.clear();
        received = 0;
    }

    private void complain(int sender, String complaint) {
        if (!complaint.equals(complaints.put(sender, complaint))) {
            progress.report("Replica " + sender + " " + complaint, 0, 0);
        }
    }
}
