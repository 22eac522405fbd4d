package io.quorate.accounting;

import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ForwardingNetwork;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import java.util.List;

/**
 * Wraps the network so that what a replica sends is charged to the peer or identity that asked for it. Charging in this
 * one place means that no kind of answer can be overlooked. An answer to a peer that is past its limit is dropped
 * before it is encoded.
 */
final class MeteredNetwork extends ForwardingNetwork {
    private final ReplicaHost host;
    private final PeerAccounts peers;
    private final IdentityAccounts identities;

    MeteredNetwork(ReplicaHost host, PeerAccounts peers, IdentityAccounts identities) {
        super(host.network());
        this.host = host;
        this.peers = peers;
        this.identities = identities;
    }

    @Override
    public void send(int replica, Message message) {
        if (message instanceof PeerMessage.FetchBatch
                || message instanceof TransferMessage.FetchDecisions
                || message instanceof TransferMessage.FetchChunk) {
            peers.onAsked(replica);
        } else if (message instanceof TransferMessage.Decisions
                || message instanceof TransferMessage.Chunk
                || message instanceof TransferMessage.Offers) {
            peers.onHistorySent(replica, message.encodedBytes());
        } else if (!(message instanceof TransferMessage.FetchOffers) && !peers.maySend(replica, message)) {
            host.count(CountedEvent.SHED);
            return;
        }
        super.send(replica, message);
    }

    @Override
    public void reply(ClientConnectionId caller, Message message) {
        // Execution charges results when it makes them, since every replica does that and only one sends them whole.
        if (!(message instanceof ReplyMessage.Reply
                || message instanceof ReplyMessage.Tentative
                || message instanceof ReplyMessage.Answers
                || message instanceof ReplyMessage.Notice)) {
            identities.of(caller.identity()).onResults(1, message.encodedBytes());
        }
        super.reply(caller, message);
    }

    @Override
    public void link(List<Member> members) {
        peers.keepOnly(members);
        super.link(members);
    }
}
