package io.quorate.durability.files.log;

import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.protocol.limits.ProtocolLimits;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the record headers of one segment, reading through a buffer of fixed size. After bad bytes it tries
 * each aligned offset until it finds a valid header again.
 */
final class SegmentCursor implements Closeable {
    private static final int MOST_BYTES = Integer.MAX_VALUE - 2 * ProtocolLimits.REQUEST_BYTES;

    private final DiskFile file;
    private final FileHeader segment;
    private final int size;
    private final ByteBuffer window;
    private int windowOffset;
    private int offset;
    private int next = FileHeader.BYTES;

    SegmentCursor(Disk disk, Path path, FileHeader segment, ByteBuffer window) throws IOException {
        this.file = disk.read(path);
        this.segment = segment;
        this.size = (int) Math.min(file.size(), MOST_BYTES);
        this.window = window.limit(0);
    }

    /** Returns the next valid header, skipping any bad bytes, or null if there is none. */
    @Nullable
    RecordHeader next() throws IOException {
        for (offset = next; offset <= size - RecordHeader.BYTES; offset += RecordHeader.ALIGNMENT) {
            RecordHeader header = RecordHeader.get(window, show(offset, RecordHeader.BYTES), segment, offset);
            if (header != null) {
                next = offset + header.recordBytes();
                return header;
            }
        }
        return null;
    }

    /** The offset of the header that was found last. */
    int offset() {
        return offset;
    }

    /** Whether the body of the record that was found last passes its checksum too. */
    boolean isWhole(RecordHeader header) throws IOException {
        if (next > size) {
            return false;
        }
        CRC32C checksum = segment.checksumAt(offset);
        for (int at = offset + RecordHeader.BYTES; at < next; ) {
            int index = show(at, 1);
            int bytes = Math.min(next - at, window.limit() - index);
            checksum.update(window.slice(index, bytes));
            at += bytes;
        }
        return (int) checksum.getValue() == header.bodyChecksum();
    }

    /** Makes sure that the buffer holds these bytes of the file, and returns their index in it. */
    private int show(int at, int bytes) throws IOException {
        if (at + bytes > windowOffset + window.limit()) {
            file.read(window.clear(), at);
            windowOffset = at;
            if (window.flip().limit() < bytes) {
                throw new EOFException("Segment " + segment.sequence() + " shrank while it was being read");
            }
        }
        return at - windowOffset;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
