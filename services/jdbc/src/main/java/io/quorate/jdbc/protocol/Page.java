package io.quorate.jdbc.protocol;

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
        Decoder in = new Decoder(bytes, "a page of rows");
        List<@Nullable Object[]> rows = new ArrayList<>();
        // No row starts past a page's size, which bounds what a faulty replica's page can cost in memory.
        while (columns > 0 && !in.isAtEnd() && in.offset() < Limits.PAGE_BYTES) {
            @Nullable Object[] row = new Object[columns];
            for (int i = 0; i < columns; i++) {
                row[i] = in.readValue();
            }
            rows.add(row);
        }
        in.requireEnd();
        return rows;
    }

    static Page read(Decoder in) {
        return new Page(in.readBytes(Integer.MAX_VALUE));
    }
}
