package io.quorate.durability.transfer;

import io.quorate.catchup.DecisionFetcher;
import io.quorate.codec.MalformedException;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.ReplicaHost;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.Offer;
import io.quorate.message.TransferMessage.Reader;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Verifies a downloaded checkpoint. Replicas checkpoint at different instances, so their digests cannot be compared
 * directly. This class loads the state, replays the log up to the instances of other peers' checkpoints, and compares
 * digests there. The state is published only when more replicas vouch for it than can be lying, the sender included.
 *
 * <p>After each match the state is restored from the snapshot that was compared. A crafted checkpoint could have left
 * state in the service that its snapshots do not show, and it is not known which of the agreeing peers is the truthful
 * one.
 */
final class DownloadVerifier {
    /** Says why the sender's state must not be used. */
    static final class Rejection extends Exception {
        Rejection(String reason) {
            super(reason);
        }
    }

    /** The checkpoint is given up after this many rounds in which no peer serves the log that follows it. */
    private static final int FRUITLESS_ROUNDS = 3;

    private final ReplicaHost host;
    private final ReplicatedStateMachine machine;
    private final CheckpointSurvey survey;
    private final PeerCheckpoint source;
    private final CheckpointStore.Draft download;
    private final long beyond;
    private final int needed;
    private final DecisionFetcher log;
    private final Deque<PeerCheckpoint> points = new ArrayDeque<>();
    private final Set<Integer> vouched = new TreeSet<>();
    private boolean restored;
    private int fruitlessRounds;
    private @Nullable Checkpoint result;

    DownloadVerifier(
            ReplicaHost host,
            VoteSignatures signatures,
            ReplicatedStateMachine machine,
            CheckpointSurvey survey,
            PeerCheckpoint source,
            CheckpointDownload download,
            long beyond) {
        this.host = host;
        this.machine = machine;
        this.survey = survey;
        this.source = source;
        this.download = download.draft();
        this.beyond = beyond;
        needed = survey.vouchersNeeded(source);
        log = new DecisionFetcher(host, signatures, Reader.EXECUTION);
        points.addAll(needed == 0 ? List.of() : survey.vouchers(source));
    }

    @Nullable
    Checkpoint result() {
        return result;
    }

    void onDecisions(int peer, Decisions page) {
        log.onDecisions(peer, page);
    }

    String progress() {
        return restored && !points.isEmpty()
                ? "replaying instance " + machine.ledger().instance() + " of "
                        + points.getFirst().instance() + " to check it"
                : "restoring it";
    }

    /** Does one piece of work, and returns whether another can follow at once. */
    boolean step() throws IOException, Rejection {
        try {
            if (!restored) {
                restored = true;
                Offer offer = source.offer();
                Checkpoint offered = new Checkpoint(
                        offer.digest(),
                        offer.bytes(),
                        offer.decision(),
                        survey.views().through(offer.instance()).proofs());
                // If a peer has the same digest at the same instance, the downloaded bytes are its snapshot, so none
                // has to be taken.
                compare(offered);
                adopt(download, offered);
                return true;
            }
            // Each peer counts only once, so skip the later checkpoints of one that has agreed while other peers are
            // still needed.
            while (!points.isEmpty() && vouched.contains(points.getFirst().peer()) && vouched.size() < needed) {
                points.removeFirst();
            }
            if (points.isEmpty()) {
                throw new Rejection("too few other replicas vouch for its state");
            }
            return machine.ledger().instance() < points.getFirst().instance() ? replay() : checkPoint();
        } catch (MalformedException | RuntimeException | VirtualMachineError e) {
            throw new Rejection("its state cannot be used: " + e);
        }
    }

    private boolean replay() throws IOException, Rejection {
        Decision decision = log.take(machine.ledger());
        List<Integer> sources = new ArrayList<>(survey.peers());
        sources.sort(Comparator.comparing(peer -> peer != source.peer()));
        // Ask the sender and the leader last: one has sent the checkpoint, and the other has other work.
        List<Integer> spared = List.of(source.peer(), survey.leader());
        if (!log.fetch(machine.ledger().instance() + 1, points.getFirst().instance(), sources, spared)
                && ++fruitlessRounds >= FRUITLESS_ROUNDS) {
            throw new Rejection("nobody serves the log that follows its checkpoint");
        }
        if (decision != null) {
            fruitlessRounds = 0;
            machine.replay(decision);
        }
        return decision != null;
    }

    private boolean checkPoint() throws IOException, MalformedException {
        try (CheckpointStore.Draft own = host.storage().checkpoints().create()) {
            Checkpoint snapshot = machine.save(own.out());
            if (compare(snapshot)) {
                adopt(own, snapshot);
            }
        }
        return true;
    }

    /** Counts the peers that have this digest at this instance, and returns whether there is one. */
    private boolean compare(Checkpoint state) {
        boolean matched = false;
        while (!points.isEmpty() && points.getFirst().instance() == state.instance()) {
            PeerCheckpoint point = points.removeFirst();
            if (point.offer().digest().equals(state.digest())) {
                vouched.add(point.peer());
                matched = true;
            }
        }
        return matched;
    }

    private void adopt(CheckpointStore.Draft draft, Checkpoint state) throws IOException, MalformedException {
        try (InputStream in = draft.read(0)) {
            machine.restore(in, state);
        }
        if (vouched.size() >= needed && state.instance() > beyond) {
            draft.publish(state);
            result = state;
        }
    }
}
