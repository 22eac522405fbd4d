package io.quorate.maintenance;

import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.message.ReplyMessage.AuditReport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A running cluster, as one who makes a backup reaches it. */
public interface Holders {
    Digest clusterId();

    /** The newest verified view. */
    View view();

    /** For how long nothing may advance. */
    long timeoutMillis();

    /** Has every replica write its state at one instance, and returns that instance without waiting for them. */
    long orderCheckpoint();

    /** What those of these replicas that answer in time say of their state at that instance. */
    Map<Integer, AuditReport> reports(List<Integer> replicas, long instance, long waitMillis);

    /** The replicas that say they are up, and have yet to finish this instance. */
    Set<Integer> workingToward(long instance);

    /** Asks for a chunk, which also pins its state. The result is absent if the replica does not answer. */
    CompletableFuture<Optional<byte[]>> fetch(int replica, Digest checkpoint, long offset, long waitMillis);
}
