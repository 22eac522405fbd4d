package io.quorate.execution;

/** Says which ordered request the service failed on. It travels as a suppressed exception of that failure. */
public final class FailedRequest extends Exception {
    private final long instance;
    private final long position;

    FailedRequest(long instance, long position) {
        super("instance " + instance + ", position " + position, null, false, false);
        this.instance = instance;
        this.position = position;
    }

    public long instance() {
        return instance;
    }

    public long position() {
        return position;
    }
}
