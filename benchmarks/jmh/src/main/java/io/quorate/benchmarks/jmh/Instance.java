package io.quorate.benchmarks.jmh;

import static java.util.Objects.requireNonNull;

import io.quorate.FaultModel;
import io.quorate.chain.Batch;
import io.quorate.chain.Bundle;
import io.quorate.chain.Notary;
import io.quorate.chain.Subject;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.host.Caller;
import io.quorate.host.Clock;
import io.quorate.host.Host;
import io.quorate.host.Keys;
import io.quorate.host.Network;
import io.quorate.host.ReplicaSettings;
import io.quorate.membership.Genesis;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.ordering.consensus.Consensus;
import io.quorate.storage.MemoryStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;

/** One consensus instance, for all four replicas on one thread: every vote is signed, and each certificate verified. */
public class Instance extends Defaults {
    private static final int REPLICAS = 4;

    private final Bundle bundle = Samples.bundle(Samples.requests(1, 0));
    private final List<Consensus> replicas = new ArrayList<>();
    private final View view;
    private long instance = 1;

    public Instance() {
        SignatureScheme scheme = Signatures.accelerated();
        List<Signer> keys = new ArrayList<>();
        List<Member> members = new ArrayList<>();
        for (int id = 0; id < REPLICAS; id++) {
            keys.add(scheme.signer(Samples.bytes(id, SignatureScheme.KEY_BYTES)));
            byte[] key = keys.get(id).publicPart();
            members.add(new Member(id, "localhost", 1 + id, Digest.of(key), key));
        }
        view = View.first(FaultModel.BYZANTINE, members);
        Genesis genesis = new Genesis(view, new byte[0], null);
        for (int id = 0; id < REPLICAS; id++) {
            Surroundings around = new Surroundings(id);
            Host host = new Host(
                    new Keys(genesis, id, keys.get(id), scheme, (name, certificate, message, signature) -> false),
                    new KnownView(view),
                    ReplicaSettings.DEFAULTS,
                    around,
                    new SplittableRandom(id),
                    around,
                    new MemoryStorage(),
                    event -> {});
            replicas.add(
                    new Consensus(host, new Notary(Samples.CLUSTER, scheme), view, instance, (proof, sender) -> {}));
        }
    }

    @Benchmark
    public void decide() {
        Batch batch = Samples.batch(instance, bundle);
        replicas.get(0).propose(new PeerMessage.Propose(0, 0, batch.header(), batch.bundles()), Map.of());
        for (Consensus replica : replicas) {
            Digest proposed = requireNonNull(replica.proposal(0)).header().digest();
            replica.vote(new Subject(Subject.Kind.WRITE, 0, 0, instance, proposed), false);
        }
        for (Consensus replica : replicas) {
            replica.vote(requireNonNull(replica.writeCertificate(0)).subject().as(Subject.Kind.ACCEPT), false);
        }
        instance++;
        for (Consensus replica : replicas) {
            replica.onDecided(requireNonNull(replica.acceptCertificate()));
            replica.open(view, instance);
        }
    }

    /** A network that delivers at once, and a clock that stands still. */
    private final class Surroundings implements Network, Clock {
        private final int self;

        Surroundings(int self) {
            this.self = self;
        }

        @Override
        public void broadcast(PeerMessage message) {
            for (int id = 0; id < REPLICAS; id++) {
                if (id != self) {
                    send(id, message);
                }
            }
        }

        @Override
        public void send(int replica, Message message) {
            if (message instanceof PeerMessage.Propose proposal) {
                replicas.get(replica).onPropose(self, proposal, true);
            } else {
                replicas.get(replica).onBallot(self, (PeerMessage.Ballot) message);
            }
        }

        @Override
        public void link(List<Member> peers) {}

        @Override
        public void introduce(int replica, Message message) {}

        @Override
        public void reply(Caller caller, Message message) {}

        @Override
        public long monotonicMillis() {
            return 0;
        }

        @Override
        public long wallMillis() {
            return 0;
        }
    }
}
