package io.quorate.testkit.simulation.lies;

import io.quorate.chain.BatchHeader;
import io.quorate.chain.Change;
import io.quorate.chain.Subject;
import io.quorate.chain.ViewProof;
import io.quorate.crypto.Digest;
import io.quorate.membership.Amendment;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import java.util.List;

/** Tries to take the cluster over: with proofs of a view that was never decided, and with changes of its own. */
final class ViewForger implements Liar {
    private final Means means;
    private final double rate;

    ViewForger(Means means, double rate) {
        this.means = means;
        this.rate = rate;
    }

    @Override
    public void onTick() {
        View view = means.members();
        Member self = means.keys().entryIn(view);
        if (self == null || !means.chance(rate)) {
            return;
        }
        Digest clusterId = means.dossier().clusterId();
        long instance = means.status().decided() + 1;
        View usurped = view.with(List.of(self), List.of()).withF(null).renewed(instance, self.id());
        BatchHeader header = new BatchHeader(clusterId, instance, Digest.ZERO, self.id(), 0, List.of(), usurped);
        Subject accept = new Subject(Subject.Kind.ACCEPT, view.number(), 0, instance, header.digest());
        Message proof = new TransferMessage.Views(List.of(new ViewProof(header, EvidenceForger.forge(means, accept))));
        means.clients().forEach(client -> means.send(client, proof));
        Amendment ousting = new Amendment.Remove(means.pick(means.peers()));
        Message change = new PeerMessage.Forward(
                Change.of(clusterId, means.keys().voteKey(), view.number(), ousting, Change.ANY_LEADER));
        means.somePeers().forEach(peer -> means.send(peer, means.chance(0.5) ? proof : change));
        means.count(Lie.FORGED_VIEW);
    }
}
