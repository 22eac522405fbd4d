package io.quorate.durability.backup;

import static java.util.Objects.requireNonNull;

import io.quorate.DisagreementException;
import io.quorate.Progress;
import io.quorate.QuorateException;
import io.quorate.UnavailableException;
import io.quorate.crypto.Digest;
import io.quorate.maintenance.BackupSource;
import io.quorate.membership.Quorum;
import io.quorate.message.ReplyMessage.AuditReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The digest and size of a backup's state, on which f+1 replicas agree. One of them is correct, so the state can be
 * downloaded from any replica and checked against the digest.
 *
 * @param senders the replicas to download from: first those that agreed, and then those that had not answered
 */
record VouchedBackupState(Digest digest, long bytes, List<Integer> senders) {
    private static final long ROUND_MILLIS = 500;

    /**
     * A snapshot reports no progress, so replicas that say they are still working on it are believed, but only for this
     * long.
     */
    private static final Duration LONGEST_SNAPSHOT = Duration.ofHours(1);

    private record Claim(Digest digest, long bytes) {}

    /**
     * Orders a backup, and waits until f+1 replicas report the same state. It returns null if the backup must be
     * ordered again because f+1 say that they do not hold the state, as after a restart.
     */
    static @Nullable VouchedBackupState order(BackupSource cluster, Progress progress) throws InterruptedException {
        long instance = cluster.orderCheckpoint();
        Quorum quorum = cluster.view().quorum();
        List<Integer> awaited = new ArrayList<>(cluster.view().ids());
        Map<Claim, List<Integer>> claims = new HashMap<>();
        Stopwatch whole = new Stopwatch();
        Stopwatch stall = new Stopwatch();
        boolean lastRound = false;
        int lacking = 0;
        while (true) {
            progress.report("Waiting for the replicas to write the state of instance " + instance, 0, 0);
            Stopwatch round = new Stopwatch();
            for (Map.Entry<Integer, AuditReport> answer : cluster.reports(List.copyOf(awaited), instance, ROUND_MILLIS)
                    .entrySet()) {
                awaited.remove(answer.getKey());
                Digest state = answer.getValue().state();
                if (state == null) {
                    lacking++;
                } else {
                    claims.computeIfAbsent(new Claim(state, answer.getValue().bytes()), claim -> new ArrayList<>())
                            .add(answer.getKey());
                }
            }
            List<Claim> vouched = claims.keySet().stream()
                    .filter(claim -> quorum.outnumbersFaults(
                            claims.getOrDefault(claim, List.of()).size()))
                    .toList();
            if (vouched.size() == 1) {
                Claim claim = vouched.get(0);
                List<Integer> senders = new ArrayList<>(requireNonNull(claims.get(claim)));
                // Ask the highest id first, since the lowest is the initial leader and has other work.
                Collections.reverse(senders);
                senders.addAll(awaited);
                return new VouchedBackupState(claim.digest(), claim.bytes(), senders);
            }
            int most = claims.values().stream().mapToInt(List::size).max().orElse(0);
            if (vouched.size() > 1) {
                throw failure(instance, claims.values());
            }
            if (lastRound || !quorum.outnumbersFaults(most + awaited.size())) {
                if (quorum.outnumbersFaults(lacking)) {
                    return null;
                }
                throw failure(instance, claims.values());
            }
            if (stall.millis() > cluster.timeoutMillis()) {
                stall = new Stopwatch();
                long working = cluster.workingToward(instance).stream()
                        .filter(awaited::contains)
                        .count();
                // They are asked once more, since one may have finished between the two questions.
                lastRound =
                        !quorum.outnumbersFaults(most + (int) working) || whole.millis() > LONGEST_SNAPSHOT.toMillis();
            }
            // A round with unreachable replicas ends at once, so pause before the next.
            Thread.sleep(Math.max(0, ROUND_MILLIS - round.millis()));
        }
    }

    private static QuorateException failure(long instance, Collection<List<Integer>> camps) {
        return camps.size() > 1
                ? new DisagreementException("The replicas' states at instance " + instance + " differ, between " + camps
                        + ", and no single one has the support of f+1.")
                : new UnavailableException(
                        "Too few replicas vouched for the state of instance " + instance + ".", false);
    }
}
