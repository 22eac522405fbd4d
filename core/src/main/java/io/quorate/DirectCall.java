package io.quorate;

/**
 * A request to this replica alone, from {@link Client#submitTo}. It is neither ordered nor logged, so it must change
 * nothing that a result or a snapshot shows. Any thread may use it, at any time. Only its first answer counts.
 *
 * <p>A connection may have 256 calls unanswered, an identity 2,048 and the replica 8,192. Their payloads may take an
 * eighth of the heap, up to 256 MiB, and one identity's a quarter of that. Whatever the others hold, an identity may
 * have 16 calls with 256 KiB. Further calls are refused before the service sees them. A call counts until
 * it is answered or its connection ends, even past its caller's deadline, so answer each within a time of your own.
 *
 * <p>A replica that no quorum has confirmed for 10 s refuses direct calls, and fails those that are unanswered, since
 * their callers may have been revoked.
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
