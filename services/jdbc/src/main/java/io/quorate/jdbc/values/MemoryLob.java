package io.quorate.jdbc.values;

import io.quorate.jdbc.errors.JdbcErrors;
import java.io.IOException;
import java.sql.SQLException;

/** The code that blobs and clobs share. Both are copies in memory, so changing one changes no row. */
abstract class MemoryLob {
    private final StringBuilder content;
    private boolean freed;

    MemoryLob(String content) {
        this.content = new StringBuilder(content);
    }

    public final long length() throws SQLException {
        return content().length();
    }

    public final void truncate(long length) throws SQLException {
        content().setLength(offset(length + 1));
    }

    public final void free() {
        freed = true;
        content.setLength(0);
        content.trimToSize();
    }

    /** Up to {@code length} units from a position, which counts from 1. */
    final String read(long position, long length) throws SQLException {
        JdbcErrors.requireNotNegative(length, "length");
        int from = offset(position);
        return content.substring(from, from + (int) Math.min(length, content.length() - from));
    }

    final String readExactly(long position, long length) throws SQLException {
        String part = read(position, length);
        if (part.length() < length) {
            throw JdbcErrors.of(
                    JdbcErrors.BAD_ARGUMENT, "The large object ends before " + length + " more could be read.");
        }
        return part;
    }

    final int write(long position, String part) throws SQLException {
        int from = offset(position);
        content.replace(from, from + part.length(), part);
        return part.length();
    }

    /** Writes one part after another, for a stream. */
    final class WritePosition {
        private long position;

        WritePosition(long position) throws SQLException {
            this.position = offset(position) + 1L;
        }

        void append(String part) throws IOException {
            try {
                position += write(position, part);
            } catch (SQLException e) {
                throw new IOException(e.getMessage(), e);
            }
        }
    }

    final long find(String part, long position) throws SQLException {
        int index = position > length() ? -1 : content.indexOf(part, offset(position));
        return index < 0 ? -1 : index + 1L;
    }

    private int offset(long position) throws SQLException {
        if (position < 1 || position > length() + 1) {
            throw JdbcErrors.of(
                    JdbcErrors.BAD_ARGUMENT, "Position " + position + " is outside 1 to " + (length() + 1) + ".");
        }
        return (int) position - 1;
    }

    private StringBuilder content() throws SQLException {
        if (freed) {
            throw JdbcErrors.of(JdbcErrors.WRONG_CALL, "The large object has been freed.");
        }
        return content;
    }
}
