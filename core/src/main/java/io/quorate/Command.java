package io.quorate;

/** An ordered request, valid only during the call to {@link Service#execute}. It is the same on every replica. */
public interface Command extends Step {
    /** The bytes that the client sent. The service may keep or change the array. */
    byte[] payload();

    /** The name in the client's certificate. An administrator's is {@code @admin}, which no client can be given. */
    String caller();

    /** Whether it came from {@link Administrator#invoke}. Every replica has then checked its signature. */
    boolean byAdministrator();

    /**
     * The caller's session, as {@link Client#session} gives it: a positive number that no other session has had. {@link
     * Service#onSessionEnd} is called when it ends.
     */
    long session();

    /**
     * The size of the largest result that the caller can get, which follows {@code request.max-bytes} and the agreed
     * heap. For a larger one it gets a {@link ServiceException}, although the command has run. So refuse a command
     * whose result would be larger before changing anything.
     *
     * @return {@link Integer#MAX_VALUE} for commands that were ordered by release 1.0.0, which did not tell
     */
    default int maxResultBytes() {
        return Integer.MAX_VALUE;
    }

    /**
     * Leaves the command unanswered until a step calls {@link #reply} or {@link #fail}, or its caller {@linkplain
     * Service#onAbandoned abandons} it. What {@code execute} returns is then ignored; if it throws, the command is not
     * parked after all. The session's other calls go on meanwhile.
     *
     * @return the command's ticket, which is its position
     * @throws RefusedException if the session has 16,384 parked commands or its identity 65,536, or if the replicas'
     *     room is full and the identity has its share of it. There is room for about 17,000 with heaps of 256 MiB, and
     *     for at most 262,144. One counts until the client has acknowledged its answer.
     */
    long park();
}
