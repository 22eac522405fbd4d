package io.quorate.storage;

/** The storage for {@code log.mode=memory}. Nothing survives a restart, so every start counts as a loss of votes. */
public final class MemoryStorage implements Storage {
    private final ConsensusLog log = new MemoryLog();
    private final CheckpointStore checkpoints = new MemoryCheckpointStore();

    @Override
    public ConsensusLog log() {
        return log;
    }

    @Override
    public CheckpointStore checkpoints() {
        return checkpoints;
    }

    @Override
    public void close() {}
}
