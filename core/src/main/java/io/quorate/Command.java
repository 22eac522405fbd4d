package io.quorate;

/** An ordered request, valid only during the call to {@link Service#execute}. It is the same on every replica. */
public interface Command extends Step {
    /** The bytes that the client sent. The service may keep or change the array. */
    byte[] payload();

    /** The name in the client's certificate. An administrator's is {@code @admin}, which no client can be given. */
    String caller();

    /**
     * Whether the command came from {@link Administrator#invoke}. If so, every replica has checked the administrator's
     * signature.
     */
    boolean byAdministrator();

    /**
     * The caller's session, as {@link Client#session} gives it: a positive number that no other session has had. {@link
     * Service#onSessionEnd} is called when it ends.
     */
    long session();

    /**
     * The size of the largest result that the caller can receive. It depends on {@code request.max-bytes} and on the
     * replicas' heaps. If the result is larger, the caller gets a {@link ServiceException} although the command has
     * run. So refuse such a command before changing anything.
     *
     * @return {@link Integer#MAX_VALUE} for commands that were ordered by release 1.0.0, which did not record the
     *     limit
     */
    default int maxResultBytes() {
        return Integer.MAX_VALUE;
    }

    /**
     * Parks the command, so that it can be answered later. It stays unanswered until a step calls {@link #reply} or
     * {@link #fail} with the ticket, or its caller {@linkplain Service#onAbandoned abandons} it. The value that
     * {@code execute} returns is ignored. If {@code execute} throws, the command is not parked after all. The session's
     * other calls go on meanwhile.
     *
     * @return the command's ticket, which is its position
     * @throws RefusedException if the session has 16,384 parked commands or its identity 65,536, or if the
     *     replicas' limit for all identities is reached and this one has its fair share. That limit is about 17,000
     *     with heaps of 256 MiB, and at most 262,144. A command counts until the client has acknowledged its answer.
     */
    long park();
}
