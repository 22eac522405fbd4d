package io.quorate.benchmarks.jmh;

import static java.util.Objects.requireNonNull;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.ordering.consensus.BatchPolicy;
import io.quorate.ordering.consensus.BatchStore;
import io.quorate.ordering.consensus.Consensus;
import io.quorate.ordering.consensus.LogWriter;
import io.quorate.ordering.consensus.RegencyStart;
import io.quorate.ordering.consensus.ReplicaContext;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VotingState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;

/**
 * Measures the processor time of one consensus instance, with all four replicas on one thread. Every vote is signed and
 * every certificate is verified, but there is no network and no disk.
 */
public class ConsensusInstanceBenchmark extends JmhDefaults {
    private static final int REPLICAS = 4;

    private final Bundle bundle = JmhSamples.bundle(JmhSamples.requests(1, 0));
    private final List<Node> replicas = new ArrayList<>();
    private final View view;
    private long instance = 1;
    private Batch batch = JmhSamples.batch(instance, bundle);

    public ConsensusInstanceBenchmark() {
        SignatureScheme scheme = SignaturesBenchmark.accelerated();
        List<Signer> keys = new ArrayList<>();
        List<Member> members = new ArrayList<>();
        for (int id = 0; id < REPLICAS; id++) {
            keys.add(scheme.signer(JmhSamples.bytes(id, SignatureScheme.KEY_BYTES)));
            byte[] key = keys.get(id).publicPart();
            members.add(new Member(id, "localhost", 1 + id, Digest.of(key), key));
        }
        view = View.first(FaultModel.BYZANTINE, members);
        for (int id = 0; id < REPLICAS; id++) {
            replicas.add(new Node(id, keys.get(id), new VoteSignatures(JmhSamples.CLUSTER, scheme)));
        }
    }

    @Benchmark
    public void decide() {
        // Every replica has sent WRITE after the first pass, and ACCEPT after the second.
        for (int pass = 0; pass < 2; pass++) {
            replicas.forEach(replica -> replica.consensus.advance(RegencyStart.FREE));
        }
        instance++;
        for (Node replica : replicas) {
            Decision decision = requireNonNull(replica.consensus.decision());
            replica.consensus.compareVotesWith(decision.certificate());
            replica.journal.decide(decision);
            replica.consensus.open(view, instance);
        }
        batch = JmhSamples.batch(instance, bundle);
    }

    /** A replica whose messages arrive at once, whose log is always synced, and which holds every batch already. */
    private final class Node implements ReplicaContext, LogWriter, BatchStore, BatchPolicy, Consensus.Listener {
        private final int id;
        private final Signer key;
        private final VoteJournal journal = new VoteJournal(this, VotingState.NONE);
        private final Consensus consensus;

        Node(int id, Signer key, VoteSignatures signatures) {
            this.id = id;
            this.key = key;
            journal.onSynced(Long.MAX_VALUE);
            journal.enter(new Regency(view.number(), null));
            consensus = new Consensus(this, signatures, journal, this, this, this, view, instance);
        }

        @Override
        public void broadcast(PeerMessage message) {
            for (int peer = 0; peer < REPLICAS; peer++) {
                if (peer != id) {
                    send(peer, message);
                }
            }
        }

        @Override
        public void send(int peer, PeerMessage message) {
            if (message instanceof PeerMessage.Propose proposal) {
                replicas.get(peer).consensus.onPropose(id, proposal);
            } else {
                replicas.get(peer).consensus.onBallot(id, (PeerMessage.Ballot) message);
            }
        }

        @Override
        public int id() {
            return id;
        }

        @Override
        public Signer voteKey() {
            return key;
        }

        @Override
        public boolean mayVote() {
            return true;
        }

        @Override
        public void reject(int peer) {}

        @Override
        public long append(LogRecord record) {
            return 1;
        }

        @Override
        public void sync() {}

        @Override
        public boolean isOverfull() {
            return false;
        }

        @Override
        public Batch assemble(
                Digest digest, PeerMessage.@Nullable Propose proposal, List<Integer> holders, boolean urgent) {
            return batch;
        }

        @Override
        public void keep(Batch kept) {}

        @Override
        public void clear() {}

        @Override
        public List<Bundle> inline(Batch proposed, int peer) {
            return proposed.bundles();
        }

        @Override
        public boolean inlinesUnevenly() {
            return false;
        }

        @Override
        public long mostBytesAhead() {
            return 0;
        }

        @Override
        public Batch build(boolean evenIfEmpty) {
            return batch;
        }

        @Override
        public @Nullable String objection(Batch proposed, int leader) {
            return null;
        }

        @Override
        public void onVoting() {}

        @Override
        public void onContradiction(Equivocation claim, int sender) {}
    }
}
