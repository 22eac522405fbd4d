package io.quorate.testkit.simulation.world;

import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.vote.VoteSubject;
import java.util.List;
import java.util.function.Predicate;

/** A message in the simulated network, with the {@linkplain NetworkParty#address addresses} of its sender and receiver. */
public record SentMessage(int from, int to, Message message) {
    /**
     * The kinds of message that a fault can single out. The first six must be the steps of consensus and leader change,
     * because random faults pick among them by position.
     */
    public static final List<Predicate<SentMessage>> KINDS = List.of(
            sent -> sent.is(PeerMessage.Propose.class),
            sent -> sent.is(VoteSubject.Kind.WRITE),
            sent -> sent.is(VoteSubject.Kind.ACCEPT),
            sent -> sent.is(VoteSubject.Kind.STOP),
            sent -> sent.is(PeerMessage.StopData.class),
            sent -> sent.is(PeerMessage.Sync.class),
            sent -> sent.is(PeerMessage.Position.class),
            sent -> sent.is(PeerMessage.BatchParts.class),
            sent -> sent.is(TransferMessage.class),
            sent -> sent.is(ClientMessage.class),
            sent -> sent.is(ReplyMessage.class));

    public boolean is(Class<? extends Message> type) {
        return type.isInstance(message);
    }

    public boolean is(VoteSubject.Kind kind) {
        return message instanceof PeerMessage.Ballot ballot && ballot.subject().kind() == kind;
    }

    public boolean touches(int address) {
        return from == address || to == address;
    }

    /** The message without its signatures and with its long lists cut, short enough for a line of a trace. */
    String summary() {
        String text = message.toString()
                .replaceAll(", (signature|certificate|key)=\\[B@\\w+", "")
                .replaceAll("\\[B@\\w+", "..")
                .replaceAll("Vote\\[voter=(\\d+)]", "$1")
                .replaceAll("(subject=Subject|kind=|clusterId=\\w+, )", "");
        return text.length() <= 400 ? text : text.substring(0, 400) + "...";
    }
}
