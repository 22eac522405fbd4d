package io.quorate.ordering;

import io.quorate.chain.Equivocation;
import io.quorate.chain.Notary;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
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
final class Evidence {
    private static final Logger LOG = LoggerFactory.getLogger(Evidence.class);

    private final Host host;
    private final Notary notary;
    private final Map<Integer, Equivocation> byCulprit = new TreeMap<>();
    private List<Equivocation> all = List.of();

    Evidence(Host host, Notary notary) {
        this.host = host;
        this.notary = notary;
    }

    List<Equivocation> all() {
        return all;
    }

    /** Verifies a claim and keeps it. If it proves nothing, the peer that sent it is penalized. */
    void onSuspected(int sender, Equivocation claim, View view) {
        if (byCulprit.containsKey(claim.culprit())) {
            return;
        }
        if (!claim.isProven(view, notary)) {
            host.reject(sender);
            return;
        }
        byCulprit.put(claim.culprit(), claim);
        all = List.copyOf(byCulprit.values());
        host.count(Event.EQUIVOCATION);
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
    void onView(View view) {
        byCulprit.values().removeIf(proof -> !proof.isProven(view, notary));
        all = List.copyOf(byCulprit.values());
    }

    /** Sends every proof to a peer that may have restarted, since proofs are kept only in memory. */
    void repeatTo(int peer) {
        all.forEach(proof -> host.network().send(peer, new PeerMessage.Accusation(proof)));
    }
}
