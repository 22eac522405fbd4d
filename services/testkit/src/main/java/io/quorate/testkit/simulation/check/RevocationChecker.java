package io.quorate.testkit.simulation.check;

import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.Result;
import io.quorate.message.TransferMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Holds that a correct replica serves nobody on its own word from 10 s after it last could hear a quorum, and no
 * identity from 10 s after its revocation was acknowledged.
 */
public final class RevocationChecker {
    /** As the fault model states it. It is not the product's constant, so that a change of that one is noticed. */
    public static final long WINDOW_MILLIS = 10_000;

    private final Consumer<String> violations;
    private final Map<String, Long> revokedMillis = new HashMap<>();
    private final Map<Integer, Long> cutOffMillis = new HashMap<>();

    public RevocationChecker(Consumer<String> violations) {
        this.violations = violations;
    }

    /** Whether the message shows a client some of the state, on the word of its sender alone. */
    public static boolean serves(Message message) {
        return (message instanceof ReplyMessage.DirectReply reply
                        && reply.result() != null
                        && reply.result().outcome() == Result.Outcome.OK)
                || (message instanceof TransferMessage.Chunk chunk && chunk.bytes().length > 0)
                || (message instanceof ReplyMessage.Answers answers && answers.count() > 0);
    }

    public void onRevoked(String identity, long nowMillis) {
        revokedMillis.putIfAbsent(identity, nowMillis);
    }

    /** From now on, the replicas that this one hears are no quorum. */
    public void onCutOff(int replica, long nowMillis) {
        cutOffMillis.put(replica, nowMillis);
    }

    public void onReconnected(int replica) {
        cutOffMillis.remove(replica);
    }

    /** A correct replica sends this to a client. */
    public void onSend(int replica, String identity, Message message, long nowMillis) {
        if (!serves(message)) {
            return;
        }
        String what = "Replica " + replica + " sent " + identity + " a "
                + message.getClass().getSimpleName() + " ";
        long sinceRevoked = nowMillis - revokedMillis.getOrDefault(identity, nowMillis);
        long sinceCutOff = nowMillis - cutOffMillis.getOrDefault(replica, nowMillis);
        if (sinceRevoked > WINDOW_MILLIS) {
            violations.accept(what + sinceRevoked + " ms after that identity was revoked");
        } else if (sinceCutOff > WINDOW_MILLIS) {
            violations.accept(what + sinceCutOff + " ms after it could last hear a quorum");
        }
    }
}
