package io.quorate.ordering.views;

import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage.History;
import io.quorate.message.TransferMessage.FetchViews;
import io.quorate.message.TransferMessage.Views;
import io.quorate.ordering.peers.PeerProgress;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the proofs of new views, even when they are ahead of this replica's log. It keeps the replica connected to
 * the current members, and notices when the replica has itself been removed.
 *
 * <p>A peer to which there is no link may not know this replica's key, or may have dropped it. Such a peer is sent an
 * introduction: a brief connection on which the two exchange nothing but proofs of views.
 *
 * <p>Introductions go out once a second, to each peer that has no link. Replicas that leave stay linked until the new
 * view has decided an instance, an empty one if need be, whose certificate tells them to stop.
 */
public final class ViewFollower {
    private static final Logger LOG = LoggerFactory.getLogger(ViewFollower.class);
    private static final long INTRODUCE_MILLIS = 1000;
    private static final long ASK_MILLIS = 250;

    private final ReplicaHost host;
    private final VoteSignatures signatures;
    private final PeerProgress peers;
    private final ViewListener listener;

    /** The ledger's chain of views, once there is a ledger. Only these proofs are passed on to others. */
    private @Nullable ViewChain views;

    private @Nullable QuorumCertificate decision;
    private @Nullable ViewProof newest;

    /**
     * The first view that does not list this replica. The replica goes on serving until that view has decided an
     * instance, since it may be the only one with the last decision.
     */
    private @Nullable View leftIn;

    private boolean retired;
    private List<Member> linked = List.of();
    private boolean withLeavers;
    private long introduceMillis;
    private long askMillis = Long.MIN_VALUE;

    public ViewFollower(ReplicaHost host, VoteSignatures signatures, PeerProgress peers, ViewListener listener) {
        this.host = host;
        this.signatures = signatures;
        this.peers = peers;
        this.listener = listener;
        introduceMillis = host.now() + INTRODUCE_MILLIS;
        relink();
    }

    /**
     * The certificate that started the newest view that was learnt, or null. If the log is just behind it, it decides
     * the open instance.
     */
    public @Nullable QuorumCertificate proof() {
        return newest == null ? null : newest.certificate();
    }

    /** Whether a removed replica is waiting for the new view's first decision, which tells it to stop. */
    public boolean hasLeavers() {
        return withLeavers;
    }

    public void onLedger(Ledger ledger) {
        boolean newView =
                views == null || ledger.view().number() != views.current().number();
        views = ledger.views();
        decision = ledger.decision();
        if (newView) {
            views.proofs().stream().skip(known().number()).forEach(this::learn);
        }
        if (newView || withLeavers) {
            relink();
        }
        if (leftIn != null && decision != null && decision.subject().view() >= leftIn.number()) {
            retire();
        }
    }

    /** Follows the proofs that hold, and asks their sender for more if they led anywhere. They may come from anyone. */
    public void onViews(Views page, Consumer<Message> reply) {
        ViewChain longer = ViewChain.of(known()).follow(page.proofs(), signatures);
        longer.proofs().forEach(this::learn);
        if (!longer.proofs().isEmpty()) {
            host.count(CountedEvent.LEARNT_VIEW);
            relink();
            reply.accept(new FetchViews(known().number()));
        }
    }

    /** Lets a removed replica stop, if the certificate shows that the view without it has decided an instance. */
    public void onHistory(QuorumCertificate decided) {
        if (leftIn != null && signatures.isValid(leftIn, VoteSubject.Kind.ACCEPT, decided)) {
            retire();
        }
    }

    /** Answers a replica that knows the given view: with later views, with a decision of that view, or by asking for it. */
    public void onFetchViews(long theirs, Consumer<Message> reply) {
        if (theirs > known().number()) {
            reply.accept(new FetchViews(known().number()));
        } else if (views != null && theirs < views.current().number()) {
            reply.accept(new Views(views.after(theirs)));
        } else if (decision != null && decision.subject().view() == theirs) {
            reply.accept(new History(decision));
        }
    }

    public void onTick() {
        FetchViews question = new FetchViews(known().number());
        if (host.now() >= askMillis) {
            askMillis = host.now() + ASK_MILLIS;
            peers.where(peer -> peer.position != null && (leftIn != null || peer.position.view() > question.known()))
                    .forEach(peer -> host.network().send(peer, question));
        }
        // A cluster without storage never changes its members, so it needs no introductions.
        if (host.now() >= introduceMillis && !host.settings().memoryOnly()) {
            introduceMillis = host.now() + INTRODUCE_MILLIS;
            peers.where(peer -> !peer.linked).forEach(peer -> host.network().introduce(peer, question));
        }
    }

    private void learn(ViewProof proof) {
        View view = proof.view();
        newest = proof;
        host.known().advance(view);
        if (leftIn != null) {
            retire(); // A later view shows that the view without this replica has decided an instance.
        } else if (host.keys().entryIn(view) == null) {
            leftIn = view;
            LOG.info("Replica {} is not in view {}, and stops once that view is at work", host.self(), view.number());
        } else {
            listener.onView(view);
        }
    }

    private void retire() {
        if (!retired) {
            retired = true;
            listener.onRemoved(known());
        }
    }

    private void relink() {
        View view = known();
        Map<Integer, Member> byId = new TreeMap<>();
        leavers().forEach(member -> byId.put(member.id(), member));
        withLeavers = !byId.isEmpty();
        view.everyone().forEach(member -> byId.put(member.id(), member));
        byId.remove(host.self());
        List<Member> wanted = List.copyOf(byId.values());
        if (!wanted.equals(linked)) {
            linked = wanted;
            peers.keepOnly(wanted);
            host.network().link(wanted);
        }
    }

    /**
     * The replicas that the newest view removed, until that view has decided an instance. They stay connected because
     * they may be the only ones that know the decision which removed them.
     */
    private List<Member> leavers() {
        View view = known();
        if (views == null
                || views.current().number() < view.number() - 1
                || (decision != null && decision.subject().view() >= view.number())
                || view.number() == 0) {
            return List.of();
        }
        return views.through(view.firstInstance() - 2).current().everyone().stream()
                .filter(member -> !view.lists(member))
                .toList();
    }

    private View known() {
        return host.known().get();
    }
}
