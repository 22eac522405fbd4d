package io.quorate.client;

import static java.util.Objects.requireNonNull;

import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaClock;
import io.quorate.membership.Member;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage.Notice;
import io.quorate.message.TransferMessage.FetchViews;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.RequestSizeLimit;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What a client knows about the replicas: the newest proven view, which members are ready, and the cluster id and
 * limits that their notices state.
 *
 * <p>A view is accepted only with its proof. The cluster id and the size limit are accepted only if enough replicas
 * support them to include a truthful one. Faulty replicas therefore cannot lead the client to another cluster, or make
 * it refuse valid requests.
 */
final class KnownReplicas {
    private static final long REFETCH_MILLIS = 500;

    private final ClientKeys keys;
    private final ClientSettings settings;
    private final ReplicaClock clock;
    private final RandomGenerator random;
    private final ClientLinks links;
    private final Map<Integer, Notice> notices = new TreeMap<>();
    /**
     * The connected replicas from which no notice has come that admits this client. Asking for views makes them send
     * another.
     */
    private final Set<Integer> unheard = new TreeSet<>();

    private final CallLatency latency = new CallLatency();

    private @Nullable VoteSignatures signatures;
    private View view;
    private List<Integer> learners = List.of();
    private List<Integer> ready = List.of();
    private int replier = -1;
    private RequestSizeLimit sizeLimit;
    private boolean signs = true;
    private boolean denied;
    private long refetchMillis = Long.MIN_VALUE;

    KnownReplicas(
            ClientKeys keys, ClientSettings settings, ReplicaClock clock, RandomGenerator random, ClientLinks links) {
        this.keys = keys;
        this.settings = settings;
        this.clock = clock;
        this.random = random;
        this.links = links;
        this.view = keys.view();
        this.sizeLimit = new RequestSizeLimit(settings.maxRequestBytes(), null);
    }

    View view() {
        return view;
    }

    CallLatency latency() {
        return latency;
    }

    Quorum quorum() {
        return view().quorum();
    }

    /** The cluster's id. It is known once {@link #isReachable} has been true. */
    Digest clusterId() {
        return requireNonNull(signatures).clusterId();
    }

    boolean knowsClusterId() {
        return signatures != null;
    }

    Predicate<Equivocation> judge() {
        View known = view;
        Digest id = signatures == null ? null : signatures.clusterId();
        return claim -> id != null && claim.isProven(known, new VoteSignatures(id, keys.scheme()));
    }

    /** The members that are connected and take requests. */
    List<Integer> ready() {
        return ready;
    }

    /** Whether enough replicas are ready for an ordered call to be answered. */
    boolean isReachable() {
        return quorum().vouchedBy(ready.size());
    }

    /** Whether a correct replica is in a view that this client has yet to verify. */
    boolean isBehind() {
        return quorum().vouchedBy((int) ahead().stream().filter(ready::contains).count());
    }

    /**
     * Whether all but f members refuse this client. Fewer, even a quorum, may just not have executed the order that
     * admits it.
     */
    boolean isDenied() {
        return denied;
    }

    String describeReadiness() {
        return ready.size() + " of " + view().members().size() + " replicas are ready, and a quorum is "
                + (quorum().heavy().isEmpty() ? String.valueOf(quorum().fewest()) : quorum().describe());
    }

    RequestSizeLimit sizeLimit() {
        return sizeLimit;
    }

    boolean signs() {
        return signs;
    }

    /** The replica that is asked for full results. The others send only the digests of large ones. */
    int replier() {
        return replier;
    }

    /**
     * Picks a new replier from the members at these indexes, which have a result that the old replier failed to send.
     */
    int replaceReplier(List<Integer> places) {
        replier =
                view().members().get(places.get(random.nextInt(places.size()))).id();
        return replier;
    }

    /** Picks a nearer replier from the members at these indexes, which agreed before the present replier was heard. */
    void preferReplier(List<Integer> places) {
        if (!places.isEmpty() && !places.contains(view.indexOf(replier))) {
            replaceReplier(places);
        }
    }

    void send(int replica, Message message) {
        links.send(replica, message);
    }

    void broadcast(Message message) {
        for (int replica : ready) {
            links.send(replica, message);
        }
        // Large bundles are proposed by their digest alone, so a learner could not keep up without its own copy.
        if (message instanceof ClientMessage.Submit) {
            for (int replica : learners) {
                links.send(replica, message);
            }
        }
    }

    /**
     * Records a replica's notice. It returns whether the cluster id has changed, as it does when a cluster without
     * storage restarts. No session survives that.
     */
    boolean onNotice(int replica, Notice notice) {
        if (notice.admitted()) {
            unheard.remove(replica);
        } else {
            unheard.add(replica); // It may be behind, and its next notice may be lost.
        }
        // Until the cluster's id is known, a repeated notice is counted again, since its sender may have become a
        // member.
        if (notice.equals(notices.put(replica, notice)) && signatures != null) {
            return false;
        }
        boolean reborn = false;
        if (quorum().vouchedBy(support(notice.clusterId()).size())
                && (signatures == null
                        || !quorum().vouchedBy(support(signatures.clusterId()).size()))) {
            reborn = signatures != null;
            signatures = new VoteSignatures(notice.clusterId(), keys.scheme());
        }
        if (reborn) {
            enter(keys.genesis().view());
        }
        review();
        fetchViews();
        return reborn;
    }

    void onLinkUp(int replica) {
        unheard.add(replica);
    }

    void onLinkDown(int replica) {
        unheard.remove(replica);
        notices.remove(replica);
        review();
    }

    /**
     * Follows the valid proofs, and returns whether they led to a later view. They are verified, so anyone may send
     * them.
     */
    boolean onViews(List<ViewProof> proofs) {
        VoteSignatures judge =
                signatures == null ? new VoteSignatures(keys.genesis().id(), keys.scheme()) : signatures;
        View newest = ViewChain.of(view).follow(proofs, judge).current();
        if (newest.number() == view.number()) {
            return false;
        }
        enter(newest);
        review();
        fetchViews();
        return true;
    }

    private void enter(View next) {
        for (Member member : view.everyone()) {
            if (!next.lists(member)) {
                unheard.remove(member.id());
                notices.remove(member.id());
            }
        }
        view = next;
        links.follow(next);
    }

    void onTick() {
        if (clock.monotonicMillis() >= refetchMillis) {
            fetchViews();
            (signatures == null ? view.ids() : unheard)
                    .forEach(replica -> links.send(replica, new FetchViews(view().number())));
        }
    }

    private void fetchViews() {
        refetchMillis = clock.monotonicMillis() + REFETCH_MILLIS;
        ahead().forEach(replica -> links.send(replica, new FetchViews(view().number())));
    }

    private List<Integer> ahead() {
        return notices.keySet().stream()
                .filter(replica -> noticeOf(replica).view() > view().number())
                .toList();
    }

    private List<Integer> support(Digest clusterId) {
        return notices.keySet().stream()
                .filter(replica -> view.member(replica) != null
                        && noticeOf(replica).clusterId().equals(clusterId))
                .toList();
    }

    private Notice noticeOf(int replica) {
        return requireNonNull(notices.get(replica));
    }

    private void review() {
        List<Integer> heard = signatures == null ? List.of() : support(signatures.clusterId());
        ready = heard.stream().filter(replica -> noticeOf(replica).admitted()).toList();
        learners = view.learners().stream()
                .map(Member::id)
                .filter(replica ->
                        notices.containsKey(replica) && noticeOf(replica).admitted())
                .toList();
        denied = !quorum().outnumbersFaults(quorum().n() - (heard.size() - ready.size()));
        if (!isReachable()) {
            return;
        }
        if (!ready.contains(replier)) {
            replier = ready.get(random.nextInt(ready.size()));
        }
        // Faulty replicas alone can neither lower the limit nor make the client stop signing.
        sizeLimit = new RequestSizeLimit(
                (int) Math.min(settings.maxRequestBytes(), lowestVouched(Notice::maxRequestBytes)),
                new HeapShares(lowestVouched(Notice::heapBytes)));
        signs = keys.identity().equals(IdentityKeyUpdate.ADMINISTRATOR)
                || ready.stream().anyMatch(replica -> noticeOf(replica).signed());
    }

    /** The lowest value in the ready members' notices, after ignoring as many of the lowest as there may be liars. */
    private long lowestVouched(ToLongFunction<Notice> field) {
        return ready.stream().map(this::noticeOf).mapToLong(field).sorted().toArray()[quorum().liars()];
    }
}
