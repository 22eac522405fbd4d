package io.quorate.durability.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file. It remains usable if the file is renamed or deleted. */
public interface DiskFile extends Closeable {
    long size() throws IOException;

    /** Reads until the buffer is full or the file ends. */
    void read(ByteBuffer into, long offset) throws IOException;

    /** Writes all that remains in the buffer. A failure may leave any part of it written. */
    void write(ByteBuffer from, long offset) throws IOException;

    void truncate(long size) throws IOException;

    /** Makes the bytes and the size durable. After a failure, only writing the bytes again can make them so. */
    void sync() throws IOException;
}
