package io.quorate.catchup;

import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.FetchDecisions;
import io.quorate.message.TransferMessage.Reader;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fetches consecutive decisions from peers, one page ahead of their use, and verifies each before handing it out.
 * Ordering uses one to catch up, and execution uses another to fill gaps in its log.
 *
 * <p>Peers are asked in turn. One that is slow, lacks the page, cuts it short or sends an invalid decision is skipped
 * for a while, or until all the others have failed too. So a faulty peer can delay the fetch only briefly.
 */
public final class DecisionFetcher {
    private static final long PATIENCE_MILLIS = 1000;
    private static final long LONGEST_PATIENCE_MILLIS = 16_000;
    private static final long REST_MILLIS = 250;
    private static final long FORGET_FAILURES_MILLIS = 10_000;

    private record Fetched(int peer, Decision decision) {}

    private record Asked(int peer, long from, long through, long atMillis) {}

    private final ReplicaHost host;
    private final VoteSignatures signatures;
    private final Reader reader;
    private final Deque<Fetched> fetched = new ArrayDeque<>();
    private final Set<Integer> failed = new HashSet<>();
    private long fetchedBytes;
    private @Nullable Asked asked;
    private int turn;
    private long patienceMillis = PATIENCE_MILLIS;
    private long restUntilMillis = Long.MIN_VALUE;
    private long failedMillis;
    private boolean someoneAnswered;
    private boolean someoneServed;

    public DecisionFetcher(ReplicaHost host, VoteSignatures signatures, Reader reader) {
        this.host = host;
        this.signatures = signatures;
        this.reader = reader;
    }

    /**
     * Asks a peer for the next page, unless a request is open or enough decisions are waiting. Call it at every tick,
     * and after taking decisions.
     *
     * @param spared the sources to ask only when the rest have failed, such as the busy leader
     * @return false if every source has just been tried in vain. They are tried again after a pause.
     */
    public boolean fetch(long next, long through, List<Integer> sources, List<Integer> spared) {
        dropBelow(next);
        long from = fetched.isEmpty() ? next : fetched.getLast().decision().instance() + 1;
        if (asked != null && host.now() - asked.atMillis() > patienceMillis) {
            fail(asked.peer());
            asked = null;
        }
        boolean stocked = fetched.size() > Decisions.MOST || fetchedBytes > ProtocolLimits.BATCH_BYTES;
        if (asked != null || from > through || stocked || host.now() < restUntilMillis) {
            return true;
        }
        List<Integer> left =
                sources.stream().filter(peer -> !failed.contains(peer)).toList();
        if (left.isEmpty()) {
            patienceMillis = someoneAnswered ? PATIENCE_MILLIS : Math.min(2 * patienceMillis, LONGEST_PATIENCE_MILLIS);
            boolean served = someoneServed;
            someoneAnswered = false;
            someoneServed = false;
            failed.clear();
            restUntilMillis = host.now() + REST_MILLIS;
            return served;
        }
        asked = new Asked(choose(left, spared), from, through, host.now());
        host.network().send(asked.peer(), new FetchDecisions(reader, from, through));
        return true;
    }

    private int choose(List<Integer> left, List<Integer> spared) {
        if (!host.settings().transferring().collaborative()) {
            return left.get(0);
        }
        List<Integer> preferred =
                left.stream().filter(peer -> !spared.contains(peer)).toList();
        List<Integer> choice = preferred.isEmpty() ? left : preferred;
        return choice.get(Math.floorMod(turn++, choice.size()));
    }

    public void onDecisions(int peer, Decisions page) {
        if (asked == null || asked.peer() != peer || asked.from() != page.from()) {
            return;
        }
        boolean whole = page.from() + page.decisions().size() > asked.through()
                || Decisions.isFull(page.decisions(), page.encodedBytes());
        // A short or slow page counts as a failure. Otherwise a peer could hold this replica back by answering just in
        // time, or with one decision in each page.
        if (!whole || host.now() - asked.atMillis() > patienceMillis / 2) {
            fail(peer);
        } else if (host.now() - failedMillis > FORGET_FAILURES_MILLIS) {
            failed.clear();
        }
        someoneServed = whole;
        asked = null;
        someoneAnswered = true;
        long expected = page.from();
        for (Decision decision : page.decisions()) {
            if (decision.instance() != expected++) {
                reject(peer);
                return;
            }
            fetched.add(new Fetched(peer, decision));
            fetchedBytes += decision.batch().size();
        }
    }

    /** Returns the decision that follows this ledger, if it has arrived and its certificate is valid, or else null. */
    public @Nullable Decision take(Ledger ledger) {
        dropBelow(ledger.instance() + 1);
        Fetched first = fetched.peekFirst();
        if (first == null) {
            return null;
        }
        if (!ledger.isFollowedBy(first.decision(), signatures)) {
            reject(first.peer());
            return null;
        }
        return first.decision();
    }

    private void dropBelow(long instance) {
        while (!fetched.isEmpty() && fetched.getFirst().decision().instance() < instance) {
            fetchedBytes -= fetched.removeFirst().decision().batch().size();
        }
        if (!fetched.isEmpty() && fetched.getFirst().decision().instance() > instance) {
            forget(); // The reader went back to a checkpoint.
        }
    }

    private void fail(int peer) {
        failedMillis = failed.isEmpty() ? host.now() : failedMillis;
        failed.add(peer);
    }

    private void reject(int peer) {
        host.reject(peer);
        someoneServed = false;
        fail(peer);
        forget();
    }

    private void forget() {
        fetched.clear();
        fetchedBytes = 0;
        asked = null;
    }
}
