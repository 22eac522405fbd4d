package io.quorate.testkit.simulation.check;

import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.RequestResult;
import io.quorate.message.TransferMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Checks the time limits on what a single replica serves without consensus: direct calls, reads and backups. A correct
 * replica must stop serving an identity within 10 s of its acknowledged revocation. It must also stop serving everybody
 * within 10 s of last hearing a quorum, because it may have missed a revocation.
 */
public final class RevocationChecker {
    /**
     * The limit that the fault model states. It is deliberately not the product's constant, so that a change of that
     * constant is noticed.
     */
    public static final long WINDOW_MILLIS = 10_000;

    private final Consumer<String> violations;
    private final Map<String, Long> revokedMillis = new HashMap<>();
    private final Map<Integer, Long> cutOffMillis = new HashMap<>();

    public RevocationChecker(Consumer<String> violations) {
        this.violations = violations;
    }

    /** Whether the message reveals some of the service's state to a client on the authority of one replica. */
    public static boolean serves(Message message) {
        return (message instanceof ReplyMessage.DirectReply reply
                        && reply.result() != null
                        && reply.result().outcome() == RequestResult.Outcome.OK)
                || (message instanceof TransferMessage.Chunk chunk && chunk.bytes().length > 0)
                || (message instanceof ReplyMessage.Answers answers && answers.count() > 0);
    }

    public void onRevoked(String identity, long nowMillis) {
        revokedMillis.putIfAbsent(identity, nowMillis);
    }

    /** Records that from now on this replica cannot hear a quorum. */
    public void onCutOff(int replica, long nowMillis) {
        cutOffMillis.put(replica, nowMillis);
    }

    public void onReconnected(int replica) {
        cutOffMillis.remove(replica);
    }

    /** Checks a message that a correct replica sends to a client. */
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
