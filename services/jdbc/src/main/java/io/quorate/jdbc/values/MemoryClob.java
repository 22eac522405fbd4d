package io.quorate.jdbc.values;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.SQLException;

/** A {@link Clob} or {@link NClob} in memory. */
public final class MemoryClob extends MemoryLob implements NClob {
    public MemoryClob(String text) {
        super(text);
    }

    @Override
    public String getSubString(long position, int length) throws SQLException {
        return read(position, length);
    }

    @Override
    public Reader getCharacterStream() throws SQLException {
        return getCharacterStream(1, length());
    }

    @Override
    public Reader getCharacterStream(long position, long length) throws SQLException {
        return new StringReader(readExactly(position, length));
    }

    @Override
    public InputStream getAsciiStream() throws SQLException {
        return new ByteArrayInputStream(read(1, length()).getBytes(US_ASCII));
    }

    @Override
    public long position(String pattern, long start) throws SQLException {
        return find(pattern, start);
    }

    @Override
    public long position(Clob pattern, long start) throws SQLException {
        return find(pattern.getSubString(1, Math.toIntExact(pattern.length())), start);
    }

    @Override
    public int setString(long position, String text) throws SQLException {
        return write(position, text);
    }

    @Override
    public int setString(long position, String text, int offset, int length) throws SQLException {
        return write(position, text.substring(offset, offset + length));
    }

    @Override
    public OutputStream setAsciiStream(long position) throws SQLException {
        return MemoryBlob.streamInto(new WritePosition(position));
    }

    @Override
    public Writer setCharacterStream(long position) throws SQLException {
        WritePosition target = new WritePosition(position);
        return new Writer() {
            @Override
            public void write(char[] characters, int offset, int length) throws IOException {
                target.append(new String(characters, offset, length));
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
    }
}
