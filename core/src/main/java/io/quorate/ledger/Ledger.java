package io.quorate.ledger;

import io.quorate.chain.Announcement;
import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.chain.Certificate;
import io.quorate.chain.Decision;
import io.quorate.chain.HeapShares;
import io.quorate.chain.Limits;
import io.quorate.chain.Notary;
import io.quorate.chain.Open;
import io.quorate.chain.Order;
import io.quorate.chain.Rejoin;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.chain.ViewChain;
import io.quorate.chain.ViewProof;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.message.Result;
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

        void onOpened(Session session);

        void onRequests(Session session, Requests requests);

        /**
         * Is called instead of {@link #onRequests} for an administrator's session, whose requests the ledger runs
         * itself.
         */
        default void onOrders(Session session, Requests requests, List<Result> results) {}

        default void onIdentitiesChanged() {}

        void onEnded(Session session);

        /** The session is about to end because it has been idle for too long. */
        default void onExpired(Session session) {}
    }

    private final Sessions sessions = new Sessions();
    private final Identities identities = new Identities();
    private final Map<Integer, Rejoined> rejoined = new TreeMap<>();
    private ViewChain views;
    private @Nullable Certificate decision;
    private long instance;
    private Digest head = Digest.ZERO;
    private AgreedClock clock;
    private Heaps heaps = Heaps.NONE;
    private SilenceClock silence = SilenceClock.UNSTARTED;
    private long requests;
    private long weightBytes;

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
    public @Nullable Certificate decision() {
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

    public SilenceClock silence() {
        return silence;
    }

    public Heaps heaps() {
        return heaps;
    }

    /** Whether the next batch may hold this announcement. Its signature is not checked here. */
    public boolean admits(Announcement announcement) {
        return heaps.admits(announcement, view(), agreedMillis());
    }

    /** How many requests have been decided since the first instance. */
    public long requests() {
        return requests;
    }

    /** Roughly how many bytes of log have been written since the first instance. */
    public long weightBytes() {
        return weightBytes;
    }

    public int sessionCount() {
        return sessions.all().size();
    }

    public @Nullable Session session(SessionId id) {
        return sessions.find(id);
    }

    /** The earliest agreed time at which a batch would end this session, if it stays idle. */
    public static long expiryMillis(Session session) {
        return (session.lastMillis() / EXPIRY_STEP_MILLIS + 1) * EXPIRY_STEP_MILLIS;
    }

    public @Nullable Session sessionClaimedBy(Digest claim) {
        return sessions.find(claim);
    }

    /** Whether a client with this name and key digest is admitted. The caller must have checked its certificate. */
    public boolean admits(String identity, Digest key) {
        return identities.admits(identity, key);
    }

    public boolean hasRejoined(int replica, Digest nonce) {
        Rejoined last = rejoined.get(replica);
        return last != null && last.nonce().equals(nonce);
    }

    public boolean mayRejoin(int replica) {
        Rejoined last = rejoined.get(replica);
        return last == null || last.allowsAnother(agreedMillis());
    }

    /** Whether the header comes next in this chain. */
    public boolean isExtendedBy(BatchHeader header, Digest clusterId) {
        return header.instance() == instance + 1
                && header.previous().equals(head)
                && header.clusterId().equals(clusterId);
    }

    /** Whether a decision from a peer extends this chain, and has a valid certificate of the current view. */
    public boolean isFollowedBy(Decision next, Notary notary) {
        BatchHeader header = next.batch().header();
        return isExtendedBy(header, notary.clusterId()) && notary.decides(view(), header, next.certificate());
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
        weightBytes += BATCH_WEIGHT_BYTES + batch.size();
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
            if (bundle instanceof Open open) {
                sessions.surplus(open.identity()).forEach(session -> end(session, listener));
                evictSessions(listener);
            }
        }
        if (sweep) {
            for (Session session : sessions.expired(agreedMillis())) {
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
        if (bundle instanceof Requests next) {
            Session session = sessions.find(next.session());
            if (session == null || session.next() != next.number()) {
                throw new IllegalStateException("Instance " + instance + " holds a bundle out of its session's order");
            }
            session.at(next.number() + 1, agreedMillis());
            requests += next.count();
            if (session.isAdministrator()) {
                List<Result> results = new ArrayList<>();
                next.forEach((operation, payload) -> results.add(identities.obey(operation, payload, renamed::add)));
                listener.onOrders(session, next, results);
            } else {
                listener.onRequests(session, next);
            }
            if (next.closes()) {
                end(session, listener);
            }
        } else if (bundle instanceof Open open) {
            SessionId id = SessionId.of(instance, head, index);
            Session session = new Session(id, open.identity(), open.key(), open.timeoutMillis(), open.maxReplyBytes());
            sessions.add(session.at(0, agreedMillis()));
            listener.onOpened(session);
        } else if (bundle instanceof Rejoin rejoin && !rejoin.promotes()) {
            rejoined.put(rejoin.replica(), Rejoined.after(rejoined.get(rejoin.replica()), rejoin, agreedMillis()));
        }
    }

    private void end(Session session, Listener listener) {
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
        copy.weightBytes = weightBytes;
        copy.rejoined.putAll(rejoined);
        identities.all().forEach(copy.identities::add);
        sessions.all().forEach(session -> copy.sessions.add(session.copy()));
        return copy;
    }

    /** Writes the ledger without its certificates. They differ between replicas, and these bytes must not. */
    public void write(OutputStream out) throws IOException {
        Records.write(out, sink -> {
            sink.putLong(instance)
                    .put(head)
                    .put(view())
                    .putLong(agreedMillis())
                    .putLong(requests)
                    .putLong(weightBytes);
            sink.putList(rejoined.values())
                    .putInt(identities.all().size())
                    .putInt(sessions.all().size());
        });
        for (Order order : identities.all()) {
            Records.write(out, order);
        }
        for (Session session : sessions.all()) {
            Records.write(out, session);
        }
    }

    /** Reads what {@link #write} wrote. It holds no certificates until {@link #anchor} gives them. */
    public static Ledger read(InputStream in) throws IOException, MalformedException {
        Source source = new Source(ByteBuffer.wrap(Records.readBytes(in, Limits.MIB)));
        long instance = source.getNatural();
        Digest head = Digest.decode(source);
        Ledger ledger = new Ledger(View.decode(source), source.getNatural());
        ledger.instance = instance;
        ledger.head = head;
        ledger.requests = source.getNatural();
        ledger.weightBytes = source.getNatural();
        for (Rejoined last : source.getList(View.MAX_MEMBERS, Rejoined::decode)) {
            ledger.rejoined.put(last.replica(), last);
        }
        for (int left = source.getCount(Identities.MOST); left > 0; left--) {
            ledger.identities.add(Records.read(in, 1024, Order::decode));
        }
        for (int left = source.getCount(Integer.MAX_VALUE); left > 0; left--) {
            ledger.sessions.add(Records.read(in, 1024, Session::decode));
        }
        return ledger;
    }

    /** Writes what the second format of a checkpoint adds to {@link #write}. */
    public void writeClockAndHeaps(OutputStream out) throws IOException {
        Records.write(out, clock);
        Records.write(out, heaps);
        Records.write(out, silence);
    }

    public void readClockAndHeaps(InputStream in) throws IOException, MalformedException {
        clock = Records.read(in, 1024, AgreedClock::decode);
        heaps = Records.read(in, Limits.MIB, Heaps::decode);
        silence = Records.read(in, 1024, SilenceClock::decode);
    }

    /**
     * Gives a ledger that was just read its view proofs and last certificate, and checks that they match its instance.
     */
    public void anchor(ViewChain proven, @Nullable Certificate last) throws MalformedException {
        Source.require(
                instance == (last == null ? 0 : last.instance())
                        && head.equals(last == null ? Digest.ZERO : last.digest())
                        && view().equals(proven.current()),
                "the state does not stand at the instance that its certificate names");
        views = proven;
        decision = last;
    }
}
