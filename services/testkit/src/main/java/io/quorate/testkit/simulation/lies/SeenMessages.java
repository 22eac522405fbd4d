package io.quorate.testkit.simulation.lies;

import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The most recent messages, votes, bundles and STOPDATA reports that a lying replica has sent or received. Liars build
 * their forgeries from these, so that the forgeries contain real signatures.
 */
public final class SeenMessages {
    private static final int KEPT = 128;

    private final List<Message> messages = new ArrayList<>();
    private final Map<VoteSubject, Map<Integer, Vote>> votes = new LinkedHashMap<>();
    /** The STOP votes. They are kept apart, because the far more frequent WRITEs and ACCEPTs would push them out. */
    private final Map<VoteSubject, Map<Integer, Vote>> stops = new LinkedHashMap<>();

    private final Map<Digest, Bundle> bundles = new LinkedHashMap<>();
    private final List<PeerMessage.StopData> reports = new ArrayList<>();
    private final int self;
    private Digest clusterId;

    public SeenMessages(int self, Digest clusterId) {
        this.self = self;
        this.clusterId = clusterId;
    }

    public void record(SentMessage envelope) {
        Message message = envelope.message();
        if (message instanceof PeerMessage.Position position && envelope.from() == self) {
            clusterId = position.clusterId();
        } else if (message instanceof PeerMessage.Ballot ballot) {
            record(ballot.subject(), List.of(new Vote(envelope.from(), ballot.signature())));
        } else if (message instanceof PeerMessage.Stops proof) {
            record(proof.certificate().subject(), proof.certificate().votes());
        } else if (message instanceof PeerMessage.StopData report) {
            keep(reports, report);
        } else if (message instanceof PeerMessage.Sync sync) {
            sync.reports().forEach(report -> keep(reports, report));
        } else if (message instanceof PeerMessage.Propose proposal) {
            proposal.inline().forEach(this::record);
        } else if (message instanceof ClientMessage.Submit submit) {
            record(submit.bundle());
        }
        boolean routine = message instanceof PeerMessage.Position || message instanceof PeerMessage.Marks;
        if (!(message instanceof ClientMessage) && (!routine || messages.size() < KEPT / 8)) {
            keep(messages, message);
        }
    }

    public Digest clusterId() {
        return clusterId;
    }

    public List<Message> messages() {
        return messages;
    }

    public List<PeerMessage.StopData> reports() {
        return reports;
    }

    public List<Bundle> bundles() {
        return List.copyOf(bundles.values());
    }

    public @Nullable Bundle bundle(Digest digest) {
        return bundles.get(digest);
    }

    public List<VoteSubject> subjects() {
        return Stream.concat(stops.keySet().stream(), votes.keySet().stream()).toList();
    }

    public Map<Integer, Vote> votesOn(VoteSubject subject) {
        return votesOfKind(subject).getOrDefault(subject, Map.of());
    }

    private Map<VoteSubject, Map<Integer, Vote>> votesOfKind(VoteSubject subject) {
        return subject.kind() == VoteSubject.Kind.STOP ? stops : votes;
    }

    private void record(VoteSubject subject, List<Vote> cast) {
        Map<Integer, Vote> known = votesOfKind(subject).computeIfAbsent(subject, absent -> new TreeMap<>());
        cast.forEach(vote -> known.putIfAbsent(vote.voter(), vote));
        trim(votesOfKind(subject).keySet());
    }

    private void record(Bundle bundle) {
        bundles.put(bundle.digest(), bundle);
        trim(bundles.keySet());
    }

    private static <T> void keep(List<T> kept, T newest) {
        kept.add(newest);
        trim(kept);
    }

    private static void trim(Collection<?> kept) {
        if (kept.size() > KEPT) {
            Iterator<?> oldest = kept.iterator();
            oldest.next();
            oldest.remove();
        }
    }
}
