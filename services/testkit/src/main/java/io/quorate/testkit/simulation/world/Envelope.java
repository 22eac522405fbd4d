package io.quorate.testkit.simulation.world;

import io.quorate.chain.Subject;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;

/** A message on its way, between two {@linkplain Party#address addresses}. */
public record Envelope(int from, int to, Message message) {
    public boolean is(Class<? extends Message> type) {
        return type.isInstance(message);
    }

    public boolean is(Subject.Kind kind) {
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
