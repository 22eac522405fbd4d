package io.quorate.testkit.simulation.check;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.LogRecord;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * Checks that a client accepts a result only for a batch that a quorum has accepted, because only such a batch can
 * never be undone. This catches a client that trusts tentative replies too early, even in a run where the batch is
 * decided afterwards and no harm results.
 */
public final class AcknowledgementChecker {
    private record Sent(SessionId session, long number) {}

    private final Predicate<Digest> isChosen;
    private final ToLongFunction<byte[]> callOf;
    private final Consumer<String> violations;
    private final Map<Digest, Set<Sent>> bundlesOf = new HashMap<>();
    private final Map<Long, Set<Digest>> batchesOf = new HashMap<>();

    /** Makes a checker. {@code callOf} reads a call's number from its payload. */
    public AcknowledgementChecker(
            Predicate<Digest> isChosen, ToLongFunction<byte[]> callOf, Consumer<String> violations) {
        this.isChosen = isChosen;
        this.callOf = callOf;
        this.violations = violations;
    }

    public void onAppend(LogRecord record) {
        if (record instanceof LogRecord.Locked locked) {
            onLocked(locked.lock().batch());
        }
    }

    private void onLocked(Batch batch) {
        Set<Sent> bundles = new HashSet<>();
        if (bundlesOf.putIfAbsent(batch.digest(), bundles) != null) {
            return;
        }
        for (Bundle bundle : batch.bundles()) {
            if (bundle instanceof RequestBundle requests) {
                bundles.add(new Sent(requests.session(), requests.number()));
                requests.forEach((operation, payload) -> {
                    if (operation == RequestKind.COMMAND && payload.length >= Long.BYTES) {
                        batchesOf
                                .computeIfAbsent(callOf.applyAsLong(payload), call -> new HashSet<>())
                                .add(batch.digest());
                    }
                });
            }
        }
    }

    /** Checks that a correct replica replies tentatively only to bundles of the batch that it names. */
    public void onSend(int replica, Message message) {
        if (message instanceof ReplyMessage.Tentative reply
                && !bundlesOf
                        .getOrDefault(reply.accept().digest(), Set.of())
                        .contains(new Sent(reply.session(), reply.number()))) {
            violations.accept(
                    "Replica " + replica + " replied tentatively to a bundle that is not in " + reply.accept());
        }
    }

    /** Checks a command whose caller has just been given a result. */
    public void onAcknowledged(long call) {
        if (batchesOf.getOrDefault(call, Set.of()).stream().noneMatch(isChosen)) {
            violations.accept("Call " + call + " was acknowledged before a quorum had accepted it");
        }
    }
}
