package io.quorate.ordering;

import io.quorate.host.ClientConnectionId;
import io.quorate.message.ClientMessage;
import io.quorate.ordering.admission.ReplyRouter;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.VoteSubject;
import org.jspecify.annotations.Nullable;

/**
 * Everything that ordering hands to execution, or asks of it. The methods are called on the ordering thread, and must
 * not wait.
 */
public interface OrderingOutput extends ReplyRouter {
    /**
     * Reports that the log holds every decision up to an instance.
     *
     * @param locked the batch that this replica has locked in the following instance, if any
     * @param accepted the last ACCEPT that this replica has sent, which may be for an earlier lock
     */
    void onProgress(long decided, @Nullable Batch locked, @Nullable VoteSubject accepted);

    /**
     * How far execution has got.
     *
     * @param questions how many queries have been answered without ordering since this replica started
     * @param dueMillis the agreed time at which the next timer is due or session expires, or {@link Long#MAX_VALUE}
     *     for never
     * @param note what execution has to say in the replica's status, or an empty string
     */
    record ExecutionProgress(long instance, long questions, long dueMillis, boolean recovering, String note) {}

    ExecutionProgress executed();

    /**
     * Reports a member's answer to a ping: at some time after the ping was sent, it had locked or decided no instance
     * beyond {@code reached}.
     */
    void onReached(int peer, long askedMillis, long reached);

    /** Whether a quorum has lately confirmed that this replica's state is current. */
    boolean isConfirmed();

    /** Reports that no peer serves the decision after this one, so that a state transfer is needed. */
    void onStateNeeded(long decided);

    /** Hands over a read, which is to be answered once the given instance has been executed. */
    void onRead(ClientConnectionId caller, ClientMessage.Read read, long instance);
}
