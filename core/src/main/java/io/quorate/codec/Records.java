package io.quorate.codec;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Values on a stream, each behind its length, for states too large to encode at once. */
public final class Records {
    private Records() {}

    public static void write(OutputStream out, Encodable value) throws IOException {
        writeBytes(out, value.toBytes());
    }

    public static void writeBytes(OutputStream out, byte[] bytes) throws IOException {
        out.write(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
        out.write(bytes);
    }

    public static <T> T read(InputStream in, int mostBytes, Source.Decoder<T> decoder)
            throws IOException, MalformedException {
        return Source.whole(readBytes(in, mostBytes), decoder);
    }

    public static byte[] readBytes(InputStream in, int mostBytes) throws IOException, MalformedException {
        int length = new Source(ByteBuffer.wrap(in.readNBytes(Integer.BYTES))).getCount(mostBytes);
        byte[] bytes = in.readNBytes(length);
        Source.require(bytes.length == length, "a record ends too early");
        return bytes;
    }
}
