package io.quorate.testkit.simulation.lies.strategies;

import static java.util.Objects.requireNonNull;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * As the leader, sends some or all followers a different batch from the one that its replica made, and votes for
 * whichever batch each follower got. The {@link Lie} decides what is wrong with that batch: it equivocates, ignores the
 * SYNC, repeats a bundle, contains a forged bundle, or has a wrong header field.
 */
public final class FalseProposer implements Liar {
    private final LiarTools tools;
    private final Lie lie;
    private final double rate;
    private final Supplier<List<Integer>> audience;
    private final List<Bundle> proposedBefore = new ArrayList<>();
    private @Nullable Propose truth;
    private @Nullable Propose forgery;
    private List<Integer> deceived = List.of();

    /** Makes a liar that asks {@code audience}, for each false batch, who is to see it. */
    public FalseProposer(LiarTools tools, Lie lie, double rate, Supplier<List<Integer>> audience) {
        this.tools = tools;
        this.lie = lie;
        this.rate = rate;
        this.audience = audience;
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        if (outgoing.message() instanceof Propose proposal) {
            if (truth == null || !write(truth).equals(write(proposal))) {
                prepare(proposal);
            }
            if (forgery != null) {
                Propose shown = deceived.contains(outgoing.to()) ? forgery : proposal;
                return List.of(
                        shown,
                        tools.ballot(write(shown)),
                        tools.ballot(write(shown).as(VoteSubject.Kind.ACCEPT)));
            }
        } else if (outgoing.message() instanceof PeerMessage.Ballot ballot
                && forgery != null
                && ballot.subject().as(VoteSubject.Kind.WRITE).equals(write(requireNonNull(truth)))) {
            return List.of();
        }
        return List.of(outgoing.message());
    }

    @Override
    public boolean admit(SentMessage incoming) {
        if (forgery != null
                && incoming.message() instanceof PeerMessage.FetchBatch fetch
                && fetch.batch().equals(forgery.header().digest())) {
            List<Bundle> bundles = new ArrayList<>(forgery.inline());
            fetch.missing().stream()
                    .map(tools.seenMessages()::bundle)
                    .filter(Objects::nonNull)
                    .forEach(bundles::add);
            tools.send(incoming.from(), new PeerMessage.BatchParts(forgery.header(), bundles));
        }
        return true;
    }

    /** Forwards a forged bundle, which is how a follower can try to get one ordered. */
    @Override
    public void onTick() {
        List<Bundle> seen = lie == Lie.FORGED_REQUEST && tools.chance(rate)
                ? tools.seenMessages().bundles()
                : List.of();
        if (!seen.isEmpty()) {
            Message forward = new PeerMessage.Forward(forge(seen.get(seen.size() - 1), 1));
            tools.peers().forEach(peer -> tools.send(peer, forward));
            tools.count(lie);
        }
    }

    private void prepare(Propose proposal) {
        boolean opensRegency = proposal.regency() > 0 && (truth == null || truth.regency() != proposal.regency());
        truth = proposal;
        forgery = tools.chance(rate) && (lie != Lie.FORGED_SYNC || opensRegency) ? falsify(proposal) : null;
        if (forgery != null) {
            deceived = audience.get();
            tools.count(lie);
        }
        if (!usable(proposal).isEmpty()) {
            proposedBefore.add(tools.pick(usable(proposal)));
        }
    }

    /**
     * Returns the proposal's bundles that a false batch may reuse. With unsigned requests it leaves out those that
     * another liar has changed, because followers would accept such a forgery by design.
     */
    private List<Bundle> usable(Propose proposal) {
        return proposal.inline().stream()
                .filter(bundle ->
                        tools.settings().signed() || proposal.header().bundles().contains(bundle.digest()))
                .toList();
    }

    private @Nullable Propose falsify(Propose real) {
        List<Bundle> inline = usable(real);
        return switch (lie) {
            case EQUIVOCATION, FORGED_SYNC -> holding(real, tools.chance(0.5) ? inline : List.of());
            case REPEATED_REQUEST ->
                proposedBefore.isEmpty()
                        ? null
                        : holding(
                                real,
                                Stream.concat(inline.stream(), Stream.of(tools.pick(proposedBefore)))
                                        .toList());
            case FORGED_REQUEST -> {
                // Without signatures, followers take the leader's word for a request by design.
                List<Bundle> guarded = inline.stream()
                        .filter(bundle -> tools.settings().signed() || !(bundle instanceof RequestBundle))
                        .toList();
                yield guarded.isEmpty() ? null : holding(real, List.of(forge(guarded.get(0), 0)));
            }
            default -> broken(real);
        };
    }

    /**
     * Forges a bundle that resembles a real one, with a sequence number that is {@code ahead} higher. It is signed with
     * the replica's vote key, the only key that the liar has.
     */
    private Bundle forge(Bundle real, int ahead) {
        Digest clusterId = tools.seenMessages().clusterId();
        Signer key = tools.keys().voteKey();
        if (real instanceof RequestBundle requests) {
            long number = requests.number() + ahead;
            List<ClientRequest> command = List.of(new ClientRequest(RequestKind.COMMAND, tools.unsentCommand()));
            return RequestBundle.of(clusterId, key, requests.session(), number, number, false, command);
        }
        return real instanceof OpenSessionBundle open
                ? OpenSessionBundle.of(
                        clusterId, open.identity(), key, key.publicPart(), open.timeoutMillis(), open.maxReplyBytes())
                : RejoinBundle.of(
                        clusterId,
                        key,
                        tools.pick(tools.peers()),
                        tools.status().view(),
                        Digest.nonce(tools.random()));
    }

    /** Makes a proposal of these bundles for the same instance, with an otherwise valid header. */
    private Propose holding(Propose real, List<Bundle> bundles) {
        BatchHeader old = real.header();
        View next = bundles.stream().anyMatch(RejoinBundle.class::isInstance) ? old.nextView() : null;
        List<Digest> digests = bundles.stream().map(Bundle::digest).toList();
        BatchHeader header = new BatchHeader(
                old.clusterId(),
                old.instance(),
                old.previous(),
                tools.self(),
                old.timestampMillis() + 1,
                digests,
                next);
        return new Propose(real.view(), real.regency(), header, bundles);
    }

    /** The real batch with one field wrong. */
    private Propose broken(Propose real) {
        BatchHeader old = real.header();
        Digest nonsense = Digest.nonce(tools.random());
        int field = tools.random().nextInt(7);
        List<Digest> digests = new ArrayList<>(old.bundles());
        if (field == 0) {
            digests.addAll(old.bundles());
        } else if (field == 1) {
            digests.add(nonsense);
        }
        View usurped = tools.members().withF(0).renewed(old.instance(), tools.self());
        BatchHeader header = new BatchHeader(
                field == 2 ? nonsense : old.clusterId(),
                old.instance(),
                field == 3 ? nonsense : old.previous(),
                field == 4 ? tools.pick(tools.peers()) : old.proposer(),
                field == 5 ? old.timestampMillis() - 20_000 : old.timestampMillis(),
                digests,
                field == 6 ? usurped : old.nextView());
        return new Propose(real.view(), real.regency(), header, real.inline());
    }

    static VoteSubject write(Propose proposal) {
        BatchHeader header = proposal.header();
        return new VoteSubject(
                VoteSubject.Kind.WRITE, proposal.view(), proposal.regency(), header.instance(), header.digest());
    }
}
