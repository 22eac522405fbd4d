package io.quorate.chain;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.FaultModel;
import io.quorate.chain.Subject.Kind;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Authority;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.host.Caller;
import io.quorate.host.Clock;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.host.Keys;
import io.quorate.host.Network;
import io.quorate.host.Probe;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import io.quorate.membership.Genesis;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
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
public final class Fixture {
    public record Sent(int to, Message message) {}

    public static final int ALL = -1;
    public static final SignatureScheme SCHEME = new Ed25519Scheme();

    public final Genesis genesis;
    public final View view;
    public final Notary notary;
    public final Signer clientKey = key(1000);
    public final List<Sent> sent = new ArrayList<>();
    public final List<Event> events = new ArrayList<>();
    public final List<Integer> blamed = new ArrayList<>();
    public long now = 1_000_000;

    /** By a replica's id or an identity's name. */
    private final Map<Object, Long> pausedUntil = new HashMap<>();

    public Fixture(FaultModel model, int n) {
        this(model, n, 2);
    }

    /** With the genesis in this format, which is 1 for a cluster that release 1.0.0 made. */
    public Fixture(FaultModel model, int n, int genesisFormat) {
        view = View.first(
                model,
                IntStream.range(0, n)
                        .mapToObj(id -> new Member(id, "localhost", 1, Digest.ZERO, key(id).publicPart()))
                        .toList());
        genesis = new Genesis(view, new byte[0], null, genesisFormat);
        notary = new Notary(genesis.id(), SCHEME);
    }

    public static Fixture ofFour() {
        return new Fixture(FaultModel.BYZANTINE, 4);
    }

    public static Signer key(int id) {
        return SCHEME.signer(ByteBuffer.allocate(32).putInt(id).array());
    }

    public Host host(int self, ReplicaSettings settings, Storage storage) {
        Authority authority = (name, certificate, message, signature) ->
                SCHEME.verifier(certificate).verify(message, signature);
        Clock clock = new Clock() {
            @Override
            public long wallMillis() {
                return now;
            }

            @Override
            public long monotonicMillis() {
                return now;
            }
        };
        Network network = new Network() {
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
            public void reply(Caller caller, Message message) {
                send(ALL, message);
            }

            @Override
            public void pause(int replica, long millis) {
                pausedUntil.merge(replica, now + millis, Math::max);
            }

            @Override
            public void pause(Caller caller, long millis) {
                pausedUntil.merge(caller.identity(), now + millis, Math::max);
            }
        };
        return new Host(
                new Keys(genesis, self, key(self), SCHEME, authority),
                new KnownView(genesis.view()),
                settings,
                clock,
                new Random(1),
                network,
                storage,
                events::add,
                new Probe() {
                    @Override
                    public void onRejected(int sender) {
                        blamed.add(sender);
                    }
                });
    }

    public boolean isPaused(Object replicaOrIdentity) {
        return now < pausedUntil.getOrDefault(replicaOrIdentity, 0L);
    }

    public Host host(int self) {
        return host(self, ReplicaSettings.DEFAULTS, new MemoryStorage());
    }

    public <M extends Message> List<M> sent(Class<M> type) {
        return sent.stream()
                .map(Sent::message)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    public Vote vote(Subject subject, int voter) {
        return notary.sign(view, subject, voter, key(voter));
    }

    public Certificate certificate(Subject subject, int... voters) {
        return new Certificate(
                subject,
                Arrays.stream(voters).mapToObj(voter -> vote(subject, voter)).toList());
    }

    public Certificate certificate(Kind kind, long regency, Batch batch) {
        return certificate(new Subject(kind, 0, regency, batch.instance(), batch.digest()), 0, 2, 3);
    }

    public Decision decision(Batch batch) {
        return new Decision(batch, certificate(Kind.ACCEPT, 0, batch));
    }

    public Announcement announcement(int replica, long replaces, long heapBytes) {
        return Announcement.of(genesis.id(), key(replica), replica, replaces, heapBytes);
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

    public Open open(String identity) {
        return Open.of(genesis.id(), identity, key(2000), clientKey.publicPart(), 60_000, Limits.MIB);
    }

    public Requests requests(SessionId session, long number, String... payloads) {
        List<Request> requests = Arrays.stream(payloads)
                .map(text -> new Request(Operation.COMMAND, text.getBytes(UTF_8)))
                .toList();
        return Requests.of(genesis.id(), clientKey, session, number, number, false, requests);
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
            public void onOpened(Session session) {}

            @Override
            public void onRequests(Session session, Requests requests) {}

            @Override
            public void onEnded(Session session) {}
        });
        ledger.certify(decision);
        return decision;
    }

    public SessionId session(Ledger ledger, String identity) {
        Open open = open(identity);
        decide(ledger, open);
        return ledger.sessionClaimedBy(open.claim()).id();
    }
}
