package io.quorate.codec;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * Writes and reads a stream of records, each of which is a four-byte length and then so many bytes. Use it for a
 * snapshot, which may be too large to encode in one array. No method flushes or closes the stream, or reads past the
 * end of its record.
 */
public final class RecordStreams {
    private RecordStreams() {}

    /** Writes a value as one record. */
    public static void write(OutputStream out, Encodable value) throws IOException {
        writeBytes(out, value.toBytes());
    }

    /** Writes bytes as one record. */
    public static void writeBytes(OutputStream out, byte[] bytes) throws IOException {
        writeLength(out, bytes.length);
        out.write(bytes);
    }

    /**
     * Writes what a {@linkplain ByteWriter#growing(int) growing} writer holds as one record, and empties the writer. Many
     * records can then share one buffer.
     *
     * @throws IllegalStateException if the writer is not a growing one
     */
    public static void drain(OutputStream out, ByteWriter record) throws IOException {
        byte[] bytes = record.array();
        writeLength(out, record.written());
        out.write(bytes, 0, record.written());
        record.clear();
    }

    /** Reads one record of at most {@code mostBytes}, and decodes the value that must fill it. */
    public static <T> T read(InputStream in, int mostBytes, ByteReader.Decoder<T> decoder)
            throws IOException, MalformedException {
        return ByteReader.whole(readBytes(in, mostBytes), decoder);
    }

    /**
     * Reads one record of at most {@code mostBytes}. Memory is taken only as the bytes arrive.
     *
     * @throws MalformedException if the record is longer, or the stream ends before the record does
     */
    public static byte[] readBytes(InputStream in, int mostBytes) throws IOException, MalformedException {
        int length = new ByteReader(in.readNBytes(Integer.BYTES)).getCount(mostBytes);
        byte[] bytes = in.readNBytes(length);
        ByteReader.require(bytes.length == length, "a record ends too early");
        return bytes;
    }

    private static void writeLength(OutputStream out, int length) throws IOException {
        out.write(ByteBuffer.allocate(Integer.BYTES).putInt(length).array());
    }
}
