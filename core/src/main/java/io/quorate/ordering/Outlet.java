package io.quorate.ordering;

import io.quorate.chain.Batch;
import io.quorate.chain.Subject;
import io.quorate.host.Caller;
import io.quorate.message.ClientMessage;
import io.quorate.ordering.admission.ReplyRouter;
import org.jspecify.annotations.Nullable;

/** What ordering hands on. Its methods are called on the ordering thread, and must not wait. */
public interface Outlet extends ReplyRouter {
    /**
     * The log holds every decision up to this instance, and this replica has locked that batch after it.
     *
     * @param accepted the last ACCEPT that it has cast, which may be for an earlier lock
     */
    void onProgress(long decided, @Nullable Batch locked, @Nullable Subject accepted);

    /**
     * How far execution has got.
     *
     * @param questions how many it has answered without ordering, in this run
     * @param dueMillis the agreed time at which a timer is due or a session expires; {@link Long#MAX_VALUE} for never
     */
    record Executed(long instance, long questions, long dueMillis, boolean recovering, String note) {}

    Executed executed();

    /** A member has answered the ping that was sent at this time: it had locked and decided nothing later. */
    void onReached(int peer, long askedMillis, long reached);

    /** Whether a quorum has lately confirmed that this replica's state is current. */
    boolean isConfirmed();

    /** No peer serves the decision after this one. */
    void onStateNeeded(long decided);

    /** A read to answer once this instance has been executed. */
    void onRead(Caller caller, ClientMessage.Read read, long instance);
}
