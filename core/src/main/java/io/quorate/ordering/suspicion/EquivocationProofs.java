package io.quorate.ordering.suspicion;

import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one proof against each replica that has signed two contradicting votes, logs it for the operator, and passes it
 * to every peer. A proof has no effect on voting: removing the replica is left to the administrator.
 */
public final class EquivocationProofs {
    private static final Logger LOG = LoggerFactory.getLogger(EquivocationProofs.class);

    private final ReplicaHost host;
    private final VoteSignatures signatures;
    private final Map<Integer, Equivocation> byCulprit = new TreeMap<>();
    private List<Equivocation> all = List.of();

    public EquivocationProofs(ReplicaHost host, VoteSignatures signatures) {
        this.host = host;
        this.signatures = signatures;
    }

    public List<Equivocation> all() {
        return all;
    }

    /** Verifies a claim and keeps it. If it proves nothing, the peer that sent it is penalized. */
    public void onSuspected(int sender, Equivocation claim, View view) {
        if (byCulprit.containsKey(claim.culprit())) {
            return;
        }
        if (!claim.isProven(view, signatures)) {
            host.reject(sender);
            return;
        }
        byCulprit.put(claim.culprit(), claim);
        all = List.copyOf(byCulprit.values());
        host.count(CountedEvent.EQUIVOCATION);
        LOG.error(
                "Replica {} has proof that replica {} is faulty, or runs twice: {}. Look for a second copy of its"
                        + " directory, and give it new keys with `quorate member replace`. The two votes: {}",
                host.self(),
                claim.culprit(),
                claim.describe(),
                HexFormat.of().formatHex(claim.toBytes()));
        host.network().broadcast(new PeerMessage.Accusation(claim));
    }

    /** Forgets the proofs against replicas that have left, since their ids may pass to others. */
    public void onView(View view) {
        byCulprit.values().removeIf(proof -> !proof.isProven(view, signatures));
        all = List.copyOf(byCulprit.values());
    }

    /** Sends every proof to a peer that may have restarted, since proofs are kept only in memory. */
    public void repeatTo(int peer) {
        all.forEach(proof -> host.network().send(peer, new PeerMessage.Accusation(proof)));
    }
}
