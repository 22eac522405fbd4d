package io.quorate.jdbc.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.Blob;
import java.sql.SQLException;

/**
 * A {@link Blob} in memory. Its bytes are held as ISO 8859-1 characters, which lets it share code with
 * {@link MemoryClob}, and which the JVM stores in one byte each.
 */
public final class MemoryBlob extends MemoryLob implements Blob {
    public MemoryBlob(byte[] bytes) {
        super(new String(bytes, ISO_8859_1));
    }

    @Override
    public byte[] getBytes(long position, int length) throws SQLException {
        return read(position, length).getBytes(ISO_8859_1);
    }

    @Override
    public InputStream getBinaryStream() throws SQLException {
        return getBinaryStream(1, length());
    }

    @Override
    public InputStream getBinaryStream(long position, long length) throws SQLException {
        return new ByteArrayInputStream(readExactly(position, length).getBytes(ISO_8859_1));
    }

    @Override
    public long position(byte[] pattern, long start) throws SQLException {
        return find(new String(pattern, ISO_8859_1), start);
    }

    @Override
    public long position(Blob pattern, long start) throws SQLException {
        return position(pattern.getBytes(1, Math.toIntExact(pattern.length())), start);
    }

    @Override
    public int setBytes(long position, byte[] bytes) throws SQLException {
        return setBytes(position, bytes, 0, bytes.length);
    }

    @Override
    public int setBytes(long position, byte[] bytes, int offset, int length) throws SQLException {
        return write(position, new String(bytes, offset, length, ISO_8859_1));
    }

    @Override
    public OutputStream setBinaryStream(long position) throws SQLException {
        return streamInto(new WritePosition(position));
    }

    static OutputStream streamInto(WritePosition target) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                target.append(new String(bytes, offset, length, ISO_8859_1));
            }
        };
    }
}
