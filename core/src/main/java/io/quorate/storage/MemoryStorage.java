package io.quorate.storage;

/** The storage for {@code log.mode=memory}. Nothing survives a restart, so every start counts as a loss of votes. */
public final class MemoryStorage implements Storage {
    private final Log log = new MemoryLog();
    private final Checkpoints checkpoints = new MemoryCheckpoints();

    @Override
    public Log log() {
        return log;
    }

    @Override
    public Checkpoints checkpoints() {
        return checkpoints;
    }

    @Override
    public void close() {}
}
