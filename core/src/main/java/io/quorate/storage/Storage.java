package io.quorate.storage;

/** One replica's log and checkpoints, which are opened and closed together. */
public interface Storage extends AutoCloseable {
    ConsensusLog log();

    CheckpointStore checkpoints();

    /**
     * Writes and syncs what is queued, unless the log has failed, and then releases the threads, files and directory
     * locks.
     */
    @Override
    void close();
}
