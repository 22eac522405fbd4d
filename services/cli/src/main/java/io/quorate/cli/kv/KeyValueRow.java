package io.quorate.cli.kv;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A key and its value, as one row of a file that is imported or exported. */
record KeyValueRow(byte[] key, byte[] value) {
    /** The longest row that is read: room for the largest value that the command sends, in Base64. */
    static final int MAX_CHARS = 384 << 20;

    /** Reads a file's rows in order. */
    interface Source {
        /** The next row, or null at the end. */
        @Nullable
        KeyValueRow next() throws IOException;

        /** The line on which the last row began. */
        long line();
    }

    /** The kinds of file. */
    enum Format {
        CSV,
        TSV,
        JSONL
    }

    int size() {
        return key.length + value.length;
    }
}
