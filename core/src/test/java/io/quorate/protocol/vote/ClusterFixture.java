package io.quorate.protocol.vote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.FaultModel;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.ClientSignatureVerifier;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.MetricsProbe;
import io.quorate.host.ReplicaClock;
import io.quorate.host.ReplicaHost;
import io.quorate.host.ReplicaKeys;
import io.quorate.host.ReplicaNetwork;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.LedgerSession;
import io.quorate.membership.Genesis;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.HeapAnnouncement;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.VoteSubject.Kind;
import io.quorate.storage.MemoryStorage;
import io.quorate.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** A cluster's keys, a host for one of its replicas that records what it sends, and a client. */
public final class ClusterFixture {
    public record Sent(int to, Message message) {}

    public static final int ALL = -1;
    public static final SignatureScheme SCHEME = new Ed25519Scheme();

    public final Genesis genesis;
    public final View view;
    public final VoteSignatures signatures;
    public final Signer clientKey = key(1000);
    public final List<Sent> sent = new ArrayList<>();
    public final List<CountedEvent> events = new ArrayList<>();
    public final List<Integer> blamed = new ArrayList<>();
    public long now = 1_000_000;

    /** By a replica's id or an identity's name. */
    private final Map<Object, Long> pausedUntil = new HashMap<>();

    public ClusterFixture(FaultModel model, int n) {
        this(model, n, 2);
    }

    /** With the genesis in this format, which is 1 for a cluster that release 1.0.0 made. */
    public ClusterFixture(FaultModel model, int n, int genesisFormat) {
        view = View.first(
                model,
                IntStream.range(0, n)
                        .mapToObj(id -> new Member(id, "localhost", 1, Digest.ZERO, key(id).publicPart()))
                        .toList());
        genesis = new Genesis(view, new byte[0], null, genesisFormat);
        signatures = new VoteSignatures(genesis.id(), SCHEME);
    }

    public static ClusterFixture ofFour() {
        return new ClusterFixture(FaultModel.BYZANTINE, 4);
    }

    public static Signer key(int id) {
        return SCHEME.signer(ByteBuffer.allocate(32).putInt(id).array());
    }

    public ReplicaHost host(int self, ReplicaSettings settings, Storage storage) {
        ClientSignatureVerifier authority = (name, certificate, message, signature) ->
                SCHEME.verifier(certificate).verify(message, signature);
        ReplicaClock clock = new ReplicaClock() {
            @Override
            public long wallMillis() {
                return now;
            }

            @Override
            public long monotonicMillis() {
                return now;
            }
        };
        ReplicaNetwork network = new ReplicaNetwork() {
            @Override
            public void send(int replica, Message message) {
                sent.add(new Sent(replica, message));
            }

            @Override
            public void link(List<Member> peers) {}

            @Override
            public void introduce(int replica, Message message) {}

            @Override
            public void broadcast(PeerMessage message) {
                send(ALL, message);
            }

            @Override
            public void reply(ClientConnectionId caller, Message message) {
                send(ALL, message);
            }

            @Override
            public void pause(int replica, long millis) {
                pausedUntil.merge(replica, now + millis, Math::max);
            }

            @Override
            public void pause(ClientConnectionId caller, long millis) {
                pausedUntil.merge(caller.identity(), now + millis, Math::max);
            }
        };
        return new ReplicaHost(
                new ReplicaKeys(genesis, self, key(self), SCHEME, authority),
                new KnownView(genesis.view()),
                settings,
                clock,
                new Random(1),
                network,
                storage,
                events::add,
                new MetricsProbe() {
                    @Override
                    public void onRejected(int sender) {
                        blamed.add(sender);
                    }
                });
    }

    public boolean isPaused(Object replicaOrIdentity) {
        return now < pausedUntil.getOrDefault(replicaOrIdentity, 0L);
    }

    public ReplicaHost host(int self) {
        return host(self, ReplicaSettings.DEFAULTS, new MemoryStorage());
    }

    public <M extends Message> List<M> sent(Class<M> type) {
        return sent.stream()
                .map(Sent::message)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    public Vote vote(VoteSubject subject, int voter) {
        return signatures.sign(view, subject, voter, key(voter));
    }

    public QuorumCertificate certificate(VoteSubject subject, int... voters) {
        return new QuorumCertificate(
                subject,
                Arrays.stream(voters).mapToObj(voter -> vote(subject, voter)).toList());
    }

    public QuorumCertificate certificate(Kind kind, long regency, Batch batch) {
        return certificate(new VoteSubject(kind, 0, regency, batch.instance(), batch.digest()), 0, 2, 3);
    }

    public Decision decision(Batch batch) {
        return new Decision(batch, certificate(Kind.ACCEPT, 0, batch));
    }

    public HeapAnnouncement announcement(int replica, long replaces, long heapBytes) {
        return HeapAnnouncement.of(genesis.id(), key(replica), replica, replaces, heapBytes);
    }

    /** Every member's first announcement, of this heap. */
    public Bundle[] announcements(long heapBytes) {
        return view.ids().stream().map(id -> announcement(id, 0, heapBytes)).toArray(Bundle[]::new);
    }

    /** A ledger at instance 0 that has agreed on the default heap already, so that a first batch need not. */
    public Ledger ledgerWithHeap() {
        Ledger announced = new Ledger(view, 0);
        long before = now;
        now = 0;
        decide(announced, announcements(ReplicaSettings.DEFAULTS.heap().heapBytes()));
        now = before;
        Ledger ledger = new Ledger(view, 0);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            announced.writeClockAndHeaps(bytes);
            ledger.readClockAndHeaps(new ByteArrayInputStream(bytes.toByteArray()));
        } catch (IOException | MalformedException e) {
            throw new AssertionError(e);
        }
        return ledger;
    }

    public OpenSessionBundle open(String identity) {
        return OpenSessionBundle.of(
                genesis.id(), identity, key(2000), clientKey.publicPart(), 60_000, ProtocolLimits.MIB);
    }

    public RequestBundle requests(SessionId session, long number, String... payloads) {
        List<ClientRequest> requests = Arrays.stream(payloads)
                .map(text -> new ClientRequest(RequestKind.COMMAND, text.getBytes(UTF_8)))
                .toList();
        return RequestBundle.of(genesis.id(), clientKey, session, number, number, false, requests);
    }

    /** The next batch, whether or not its bundles keep the rules. */
    public Batch batch(Ledger ledger, int proposer, Bundle... bundles) {
        List<Digest> digests = Arrays.stream(bundles).map(Bundle::digest).toList();
        return new Batch(
                new BatchHeader(genesis.id(), ledger.instance() + 1, ledger.head(), proposer, now, digests, null),
                List.of(bundles));
    }

    public Decision decide(Ledger ledger, Bundle... bundles) {
        return decide(ledger, batch(ledger, 0, bundles));
    }

    public Decision decide(Ledger ledger, Batch batch) {
        Decision decision = decision(batch);
        ledger.apply(decision.batch(), new Ledger.Listener() {
            @Override
            public void onOpened(LedgerSession session) {}

            @Override
            public void onRequests(LedgerSession session, RequestBundle requests) {}

            @Override
            public void onEnded(LedgerSession session) {}
        });
        ledger.certify(decision);
        return decision;
    }

    public SessionId session(Ledger ledger, String identity) {
        OpenSessionBundle open = open(identity);
        decide(ledger, open);
        return ledger.sessionClaimedBy(open.claim()).id();
    }
}
