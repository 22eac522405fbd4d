package io.quorate.jdbc.protocol;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whole rows of a result, as their values one after another. */
public record Page(byte[] bytes) {
    public Digest digest() {
        return Digest.of(bytes);
    }

    /** The rows, given how many columns the result has. */
    public List<@Nullable Object[]> rows(int columns) {
        return SqlEncoding.decode(bytes, "a page of rows", in -> readRows(in, columns));
    }

    private List<@Nullable Object[]> readRows(Source in, int columns) throws MalformedException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        // No row starts past a page's size, which bounds what a faulty replica's page can cost in memory.
        while (columns > 0 && in.remaining() > 0 && bytes.length - in.remaining() < Limits.PAGE_BYTES) {
            @Nullable Object[] row = new Object[columns];
            for (int i = 0; i < columns; i++) {
                row[i] = Values.read(in);
            }
            rows.add(row);
        }
        return rows;
    }

    static Page read(Source in) throws MalformedException {
        return new Page(in.getBytes());
    }
}
