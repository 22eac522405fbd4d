package io.quorate.maintenance;

import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.message.ReplyMessage.AuditReport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The running cluster from which a backup is taken, reduced to the calls that taking one needs. */
public interface BackupSource {
    Digest clusterId();

    /** The newest verified view. */
    View view();

    /** How long the backup may make no progress before it fails. */
    long timeoutMillis();

    /** Has every replica write its state at one instance, and returns that instance without waiting for them. */
    long orderCheckpoint();

    /**
     * Asks these replicas for the digest and size of their state at this instance, and returns the answers that come in
     * time.
     */
    Map<Integer, AuditReport> reports(List<Integer> replicas, long instance, long waitMillis);

    /** The replicas that say they are up, and have yet to finish this instance. */
    Set<Integer> workingToward(long instance);

    /**
     * Asks a replica for a chunk, which also makes it keep that state. The result is empty if the replica does not
     * answer.
     */
    CompletableFuture<Optional<byte[]>> fetch(int replica, Digest checkpoint, long offset, long waitMillis);
}
