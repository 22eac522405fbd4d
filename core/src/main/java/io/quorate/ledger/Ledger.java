package io.quorate.ledger;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.HeapAnnouncement;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSignatures;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What follows from the decided batches up to some instance without running the service: the head of the hash chain,
 * the views, the sessions, the admitted clients, and agreed time and heap. It holds all that is needed to judge the
 * next batch.
 *
 * <p>Ordering and execution each keep their own ledger, so a slow service does not hold up voting. Both apply the same
 * batches, and every change depends on the batches alone. Ledgers at the same instance are therefore equal on all
 * replicas, except that their certificates may have different signers.
 */
public final class Ledger {

    /**
     * Each batch counts for this many extra bytes toward the next checkpoint, since even an empty one has a certificate
     * to check.
     */
    private static final int BATCH_WEIGHT_BYTES = 8192;

    private static final long EXPIRY_STEP_MILLIS = 1000;

    /** Is told what a batch does, in the order in which it happens. */
    public interface Listener {
        /** The ledger stands at the batch's instance and time, and its bundles come next. */
        default void onBegun() {}

        void onOpened(LedgerSession session);

        void onRequests(LedgerSession session, RequestBundle requests);

        /**
         * Is called instead of {@link #onRequests} for an administrator's session, whose requests the ledger runs
         * itself.
         */
        default void onOrders(LedgerSession session, RequestBundle requests, List<RequestResult> results) {}

        default void onIdentitiesChanged() {}

        void onEnded(LedgerSession session);

        /** The session is about to end because it has been idle for too long. */
        default void onExpired(LedgerSession session) {}
    }

    private final LedgerSessions sessions = new LedgerSessions();
    private final ClientKeyRegistry identities = new ClientKeyRegistry();
    private final Map<Integer, RejoinRateLimit> rejoined = new TreeMap<>();
    private ViewChain views;
    private @Nullable QuorumCertificate decision;
    private long instance;
    private Digest head = Digest.ZERO;
    private AgreedClock clock;
    private AnnouncedHeaps heaps = AnnouncedHeaps.NONE;
    private SessionSilenceClock silence = SessionSilenceClock.UNSTARTED;
    private long requests;
    private long logBytes;

    /**
     * Creates the ledger before the first instance. Only a cluster restored from a backup starts at a time other than
     * 0.
     */
    public Ledger(View first, long agreedMillis) {
        this(first, AgreedClock.at(agreedMillis));
    }

    public Ledger(View first, AgreedClock clock) {
        this.views = ViewChain.of(first);
        this.clock = clock;
    }

    public ViewChain views() {
        return views;
    }

    public View view() {
        return views.current();
    }

    public long instance() {
        return instance;
    }

    /** The certificate of the last certified batch, or null at instance 0. */
    public @Nullable QuorumCertificate decision() {
        return decision;
    }

    public Digest head() {
        return head;
    }

    /** Agreed time, which never goes back. Every duration is measured by it, and none by a batch's timestamp. */
    public long agreedMillis() {
        return clock.agreedMillis();
    }

    public AgreedClock clock() {
        return clock;
    }

    /** The clock as it will stand while this next batch runs. */
    public AgreedClock clockAfter(Batch next) {
        long dateMillis = next.header().timestampMillis();
        // Release 1.0.0 ordered no batches while it was idle, so its gaps do not indicate an outage.
        return agreedHeapAfter(next.bundles()) == null ? AgreedClock.at(dateMillis) : clock.after(dateMillis);
    }

    /**
     * The heap from which the limits on replicated state are derived. It is null throughout the history that release
     * 1.0.0 wrote, and set from the first batch after that. Callers therefore also use it to choose between the old
     * rules and the new.
     */
    public @Nullable HeapShares agreedHeap() {
        return heaps.agreed();
    }

    /** The agreed heap by which the next batch runs, if it has these bundles. */
    public @Nullable HeapShares agreedHeapAfter(List<Bundle> bundles) {
        return heaps.after(bundles, view(), instance + 1, agreedMillis()).agreed();
    }

    public SessionSilenceClock silence() {
        return silence;
    }

    public AnnouncedHeaps heaps() {
        return heaps;
    }

    /** Whether the next batch may hold this announcement. Its signature is not checked here. */
    public boolean admits(HeapAnnouncement announcement) {
        return heaps.admits(announcement, view(), agreedMillis());
    }

    /** How many requests have been decided since the first instance. */
    public long requests() {
        return requests;
    }

    /** Roughly how many bytes of log have been written since the first instance. */
    public long logBytes() {
        return logBytes;
    }

    public int sessionCount() {
        return sessions.all().size();
    }

    public @Nullable LedgerSession session(SessionId id) {
        return sessions.find(id);
    }

    /** The earliest agreed time at which a batch would end this session, if it stays idle. */
    public static long expiryMillis(LedgerSession session) {
        return (session.lastMillis() / EXPIRY_STEP_MILLIS + 1) * EXPIRY_STEP_MILLIS;
    }

    public @Nullable LedgerSession sessionClaimedBy(Digest claim) {
        return sessions.find(claim);
    }

    /** Whether a client with this name and key digest is admitted. The caller must have checked its certificate. */
    public boolean admits(String identity, Digest key) {
        return identities.admits(identity, key);
    }

    public boolean hasRejoined(int replica, Digest nonce) {
        RejoinRateLimit last = rejoined.get(replica);
        return last != null && last.nonce().equals(nonce);
    }

    public boolean mayRejoin(int replica) {
        RejoinRateLimit last = rejoined.get(replica);
        return last == null || last.allowsAnother(agreedMillis());
    }

    /** Whether the header comes next in this chain. */
    public boolean isExtendedBy(BatchHeader header, Digest clusterId) {
        return header.instance() == instance + 1
                && header.previous().equals(head)
                && header.clusterId().equals(clusterId);
    }

    /** Whether a decision from a peer extends this chain, and has a valid certificate of the current view. */
    public boolean isFollowedBy(Decision next, VoteSignatures signatures) {
        BatchHeader header = next.batch().header();
        return isExtendedBy(header, signatures.clusterId()) && signatures.decides(view(), header, next.certificate());
    }

    /** Applies the next batch, which a quorum has checked. {@link #certify} must follow before any other. */
    public void apply(Batch batch, Listener listener) {
        BatchHeader header = batch.header();
        if (!isExtendedBy(header, header.clusterId())) {
            throw new IllegalStateException(header + " does not extend the chain at instance " + instance);
        }
        long beforeMillis = agreedMillis();
        clock = clockAfter(batch);
        boolean sweep = agreedMillis() / EXPIRY_STEP_MILLIS != beforeMillis / EXPIRY_STEP_MILLIS;
        instance = header.instance();
        head = header.digest();
        heaps = heaps.after(batch.bundles(), view(), instance, agreedMillis());
        // Clients of release 1.0.0 sent nothing while they waited, so nobody counts as silent in its history.
        silence = agreedHeap() == null ? silence : silence.after(agreedMillis());
        logBytes += BATCH_WEIGHT_BYTES + batch.size();
        listener.onBegun();
        List<String> renamed = new ArrayList<>();
        for (int i = 0; i < batch.bundles().size(); i++) {
            apply(batch.bundles().get(i), i, renamed, listener);
        }
        // Sessions end only now, so that every bundle of the batch finds its own.
        for (String identity : renamed) {
            sessions.of(identity).forEach(session -> end(session, listener));
            listener.onIdentitiesChanged();
        }
        for (Bundle bundle : batch.bundles()) {
            if (bundle instanceof OpenSessionBundle open) {
                sessions.surplus(open.identity()).forEach(session -> end(session, listener));
                evictSessions(listener);
            }
        }
        if (sweep) {
            for (LedgerSession session : sessions.expired(agreedMillis())) {
                listener.onExpired(session);
                end(session, listener);
            }
        }
    }

    /**
     * Ends up to two sessions if there are too many. It is called for each OPEN, so the count adapts gradually to a
     * smaller heap.
     */
    private void evictSessions(Listener listener) {
        HeapShares heap = agreedHeap();
        for (int ended = 0; ended < 2 && heap != null && sessionCount() > heap.sessions(); ended++) {
            end(sessions.mostDispensable(), listener);
        }
    }

    private void apply(Bundle bundle, int index, List<String> renamed, Listener listener) {
        if (bundle instanceof RequestBundle next) {
            LedgerSession session = sessions.find(next.session());
            if (session == null || session.next() != next.number()) {
                throw new IllegalStateException("Instance " + instance + " holds a bundle out of its session's order");
            }
            session.at(next.number() + 1, agreedMillis());
            requests += next.count();
            if (session.isAdministrator()) {
                List<RequestResult> results = new ArrayList<>();
                next.forEach((operation, payload) -> results.add(identities.obey(operation, payload, renamed::add)));
                listener.onOrders(session, next, results);
            } else {
                listener.onRequests(session, next);
            }
            if (next.closes()) {
                end(session, listener);
            }
        } else if (bundle instanceof OpenSessionBundle open) {
            SessionId id = SessionId.of(instance, head, index);
            LedgerSession session =
                    new LedgerSession(id, open.identity(), open.key(), open.timeoutMillis(), open.maxReplyBytes());
            sessions.add(session.at(0, agreedMillis()));
            listener.onOpened(session);
        } else if (bundle instanceof RejoinBundle rejoin && !rejoin.promotes()) {
            rejoined.put(
                    rejoin.replica(), RejoinRateLimit.after(rejoined.get(rejoin.replica()), rejoin, agreedMillis()));
        }
    }

    private void end(LedgerSession session, Listener listener) {
        sessions.remove(session);
        listener.onEnded(session);
    }

    /** Records that the batch just applied is decided, and enters the view that it starts, if any. */
    public void certify(Decision decided) {
        decision = decided.certificate();
        if (decided.batch().header().nextView() != null) {
            View before = view();
            views = views.with(new ViewProof(decided.batch().header(), decided.certificate()));
            before.everyone().stream()
                    .filter(member -> !view().lists(member))
                    .forEach(member -> rejoined.remove(member.id()));
            heaps = heaps.inView(before, view());
        }
    }

    public Ledger copy() {
        Ledger copy = new Ledger(views.first(), clock);
        copy.heaps = heaps;
        copy.silence = silence;
        copy.views = views;
        copy.decision = decision;
        copy.instance = instance;
        copy.head = head;
        copy.requests = requests;
        copy.logBytes = logBytes;
        copy.rejoined.putAll(rejoined);
        identities.all().forEach(copy.identities::add);
        sessions.all().forEach(session -> copy.sessions.add(session.copy()));
        return copy;
    }

    /** Writes the ledger without its certificates. They differ between replicas, and these bytes must not. */
    public void write(OutputStream out) throws IOException {
        RecordStreams.write(out, writer -> {
            writer.putLong(instance)
                    .put(head)
                    .put(view())
                    .putLong(agreedMillis())
                    .putLong(requests)
                    .putLong(logBytes);
            writer.putList(rejoined.values())
                    .putInt(identities.all().size())
                    .putInt(sessions.all().size());
        });
        for (IdentityKeyUpdate update : identities.all()) {
            RecordStreams.write(out, update);
        }
        for (LedgerSession session : sessions.all()) {
            RecordStreams.write(out, session);
        }
    }

    /** Reads what {@link #write} wrote. It holds no certificates until {@link #attachProofs} gives them. */
    public static Ledger read(InputStream in) throws IOException, MalformedException {
        ByteReader reader = new ByteReader(ByteBuffer.wrap(RecordStreams.readBytes(in, ProtocolLimits.MIB)));
        long instance = reader.getNatural();
        Digest head = Digest.decode(reader);
        Ledger ledger = new Ledger(View.decode(reader), reader.getNatural());
        ledger.instance = instance;
        ledger.head = head;
        ledger.requests = reader.getNatural();
        ledger.logBytes = reader.getNatural();
        for (RejoinRateLimit last : reader.getList(View.MAX_MEMBERS, RejoinRateLimit::decode)) {
            ledger.rejoined.put(last.replica(), last);
        }
        for (int left = reader.getCount(ClientKeyRegistry.MOST); left > 0; left--) {
            ledger.identities.add(RecordStreams.read(in, 1024, IdentityKeyUpdate::decode));
        }
        for (int left = reader.getCount(Integer.MAX_VALUE); left > 0; left--) {
            ledger.sessions.add(RecordStreams.read(in, 1024, LedgerSession::decode));
        }
        return ledger;
    }

    /** Writes what the second format of a checkpoint adds to {@link #write}. */
    public void writeClockAndHeaps(OutputStream out) throws IOException {
        RecordStreams.write(out, clock);
        RecordStreams.write(out, heaps);
        RecordStreams.write(out, silence);
    }

    public void readClockAndHeaps(InputStream in) throws IOException, MalformedException {
        clock = RecordStreams.read(in, 1024, AgreedClock::decode);
        heaps = RecordStreams.read(in, ProtocolLimits.MIB, AnnouncedHeaps::decode);
        silence = RecordStreams.read(in, 1024, SessionSilenceClock::decode);
    }

    /**
     * Gives a ledger that was just read its view proofs and last certificate, and checks that they match its instance.
     */
    public void attachProofs(ViewChain proven, @Nullable QuorumCertificate last) throws MalformedException {
        ByteReader.require(
                instance == (last == null ? 0 : last.instance())
                        && head.equals(last == null ? Digest.ZERO : last.digest())
                        && view().equals(proven.current()),
                "the state does not stand at the instance that its certificate names");
        views = proven;
        decision = last;
    }
}
