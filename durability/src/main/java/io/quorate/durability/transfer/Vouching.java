package io.quorate.durability.transfer;

import io.quorate.catchup.DecisionFetcher;
import io.quorate.chain.Decision;
import io.quorate.chain.Notary;
import io.quorate.codec.MalformedException;
import io.quorate.execution.Machine;
import io.quorate.host.Host;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.Offer;
import io.quorate.message.TransferMessage.Reader;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;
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
 * Replays the log on a downloaded state, up to the points where other peers checkpointed, and compares digests there.
 *
 * <p>After each match the machine is restored from its own snapshot. Crafted bytes might leave the service with more
 * than its snapshot shows, and it is not known which of the vouchers is the correct one.
 */
final class Vouching {
    /** The sender's state is not to be used. */
    static final class Rejection extends Exception {
        Rejection(String reason) {
            super(reason);
        }
    }

    /** Rounds in which no peer serves the log, before the checkpoint is given up. */
    private static final int FRUITLESS_ROUNDS = 3;

    private final Host host;
    private final Machine machine;
    private final Survey survey;
    private final Holding source;
    private final Checkpoints.Draft download;
    private final long beyond;
    private final int needed;
    private final DecisionFetcher log;
    private final Deque<Holding> points = new ArrayDeque<>();
    private final Set<Integer> vouched = new TreeSet<>();
    private boolean restored;
    private int fruitlessRounds;
    private @Nullable Checkpoint result;

    Vouching(Host host, Notary notary, Machine machine, Survey survey, Holding source, Download download, long beyond) {
        this.host = host;
        this.machine = machine;
        this.survey = survey;
        this.source = source;
        this.download = download.draft();
        this.beyond = beyond;
        needed = survey.vouchersNeeded(source);
        log = new DecisionFetcher(host, notary, Reader.EXECUTION);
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
                // Bytes with a correct peer's digest are that peer's own snapshot, and need no second one.
                compare(offered);
                adopt(download, offered);
                return true;
            }
            // A peer's word counts once, so its later points matter only for getting far enough.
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
        // The sender has done its share, and the leader has other work.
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
        try (Checkpoints.Draft own = host.storage().checkpoints().create()) {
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
            Holding point = points.removeFirst();
            if (point.offer().digest().equals(state.digest())) {
                vouched.add(point.peer());
                matched = true;
            }
        }
        return matched;
    }

    private void adopt(Checkpoints.Draft draft, Checkpoint state) throws IOException, MalformedException {
        try (InputStream in = draft.read(0)) {
            machine.restore(in, state);
        }
        if (vouched.size() >= needed && state.instance() > beyond) {
            draft.publish(state);
            result = state;
        }
    }
}
