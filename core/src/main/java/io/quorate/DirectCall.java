package io.quorate;

/**
 * A request to this replica alone, from {@link Client#submitTo}. It is neither ordered nor logged, so it must not
 * change anything that a result or a snapshot shows. Any thread may answer it, at any time, and only the first answer
 * counts.
 *
 * <p>A connection may have 256 unanswered calls, an identity 2,048 and the replica 8,192. Their payloads may take an
 * eighth of the heap, up to 256 MiB, and one identity's may take a quarter of that. An identity may always have 16
 * calls with 256 KiB, whatever the others hold. Further calls are refused before the service sees them. A call counts
 * until it is answered or its connection ends, even after its caller's deadline, so the service should set a time limit
 * of its own.
 *
 * <p>A replica that has not been confirmed by a quorum for 10 s refuses direct calls, and fails the unanswered ones,
 * because it may have missed that their callers were revoked.
 */
public interface DirectCall {
    /** The bytes that the client sent. The service may keep or change the array. */
    byte[] payload();

    /** The name in the client's certificate. */
    String caller();

    /**
     * The client's connection to this replica, by a number that is not used twice while the replica runs. {@link
     * Service#onDisconnect} is called when it ends.
     */
    long connection();

    /** Answers the call. The array is copied; one that is too large for a result becomes a {@link ServiceException}. */
    void reply(byte[] result);

    /** Ends the call as if {@link Service#onDirectCall} had thrown this exception. */
    void fail(QuorateException failure);
}
