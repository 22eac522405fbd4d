package io.quorate.execution.recovery;

import io.quorate.catchup.DecisionFetcher;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.Reader;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.VoteSignatures;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fetches from peers the decisions that are missing in the middle of this replica's log. A gap arises when a record is
 * damaged, or when a transferred state is older than the oldest decision that the log keeps.
 *
 * <p>A fetched decision is used only once its certificate is verified against the ledger, so a faulty peer cannot insert
 * a batch. It is executed but not written to the log. A checkpoint is therefore taken as soon as execution has caught
 * up, or the next start would meet the same gap. If no peer serves the decision, a state transfer begins.
 */
public final class LogGapFiller {
    private final ReplicaHost host;
    private final Checkpointer checkpointer;
    private final StateRecovery recovery;
    private final DecisionFetcher fetcher;
    private boolean needsCheckpoint;

    public LogGapFiller(
            ReplicaHost host, VoteSignatures signatures, Checkpointer checkpointer, StateRecovery recovery) {
        this.host = host;
        this.checkpointer = checkpointer;
        this.recovery = recovery;
        fetcher = new DecisionFetcher(host, signatures, Reader.EXECUTION);
    }

    public void onDecisions(int peer, Decisions page) {
        fetcher.onDecisions(peer, page);
    }

    /** Returns the decision that follows the ledger if it has arrived, and asks for those up to {@code decided}. */
    public @Nullable Decision next(Ledger ledger, long decided) {
        long executed = ledger.instance();
        Decision decision = fetcher.take(ledger);
        List<Integer> peers = host.known().get().ids().stream()
                .filter(id -> id != host.self())
                .toList();
        boolean served = fetcher.fetch(executed + 1, decided, peers, List.of());
        if (decision != null) {
            needsCheckpoint = true;
            host.count(CountedEvent.FILLED_GAP);
        } else if (!served) {
            recovery.fetchStateBeyond(executed, "neither its log nor its peers have instance " + (executed + 1));
        }
        return decision;
    }

    /** Takes a checkpoint if a gap was filled on the way. The state must stand at a decided instance. */
    public void onCaughtUp() throws IOException {
        if (needsCheckpoint) {
            needsCheckpoint = false;
            checkpointer.take();
        }
    }
}
