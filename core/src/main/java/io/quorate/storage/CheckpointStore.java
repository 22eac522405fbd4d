package io.quorate.storage;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/**
 * Stores a replica's checkpoints, at most one for each instance. Any thread may call it, and calls may wait for the
 * disk.
 */
public interface CheckpointStore {
    /**
     * A state that is being written, by one thread at a time. Unless it is published, closing it or a crash leaves
     * nothing behind, so a replica never starts from half a checkpoint.
     */
    interface Draft extends Closeable {
        /** The stream for the state's bytes. It is buffered, and needs no flush or close. */
        OutputStream out();

        /** Ends the writing, and reads the bytes back from this offset on. */
        InputStream read(long offset) throws IOException;

        /**
         * Ends the writing, and durably and atomically makes this the checkpoint of its instance, replacing any other.
         */
        void publish(Checkpoint checkpoint) throws IOException;
    }

    /** The published checkpoints, newest first, without waiting for the disk. */
    List<Checkpoint> list();

    Draft create() throws IOException;

    /**
     * Reads a state from this offset on. The stream is buffered, and hands out no byte whose checksum has not passed.
     *
     * @throws IOException here or while reading, if the checkpoint is damaged or gone
     */
    InputStream read(Checkpoint checkpoint, long offset) throws IOException;

    /** Deletes a checkpoint for good, unless it is gone or one with another digest has replaced it. */
    void discard(Checkpoint checkpoint) throws IOException;
}
