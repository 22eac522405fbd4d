package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.crypto.Digest;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import java.util.List;

/** Tries to take the cluster over: with proofs of a view that was never decided, and with changes of its own. */
final class ViewForger implements Liar {
    private final LiarTools tools;
    private final double rate;

    ViewForger(LiarTools tools, double rate) {
        this.tools = tools;
        this.rate = rate;
    }

    @Override
    public void onTick() {
        View view = tools.members();
        Member self = tools.keys().entryIn(view);
        if (self == null || !tools.chance(rate)) {
            return;
        }
        Digest clusterId = tools.seenMessages().clusterId();
        long instance = tools.status().decided() + 1;
        View usurped = view.with(List.of(self), List.of()).withF(null).renewed(instance, self.id());
        BatchHeader header = new BatchHeader(clusterId, instance, Digest.ZERO, self.id(), 0, List.of(), usurped);
        VoteSubject accept = new VoteSubject(VoteSubject.Kind.ACCEPT, view.number(), 0, instance, header.digest());
        Message proof =
                new TransferMessage.Views(List.of(new ViewProof(header, CertificateForger.forge(tools, accept))));
        tools.clients().forEach(client -> tools.send(client, proof));
        ViewAmendment ousting = new ViewAmendment.Remove(tools.pick(tools.peers()));
        Message change = new PeerMessage.Forward(ReconfigurationBundle.of(
                clusterId, tools.keys().voteKey(), view.number(), ousting, ReconfigurationBundle.ANY_LEADER));
        tools.somePeers().forEach(peer -> tools.send(peer, tools.chance(0.5) ? proof : change));
        tools.count(Lie.FORGED_VIEW);
    }
}
