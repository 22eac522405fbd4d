package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a result that holds whole rows, encoded as their values one after another. */
public record ResultPage(byte[] bytes) {
    public ResultDigest digest() {
        return ResultDigest.of(bytes);
    }

    /**
     * Decodes the rows, given the result's number of columns. Throws {@link SqlProtocolException} if they are
     * malformed.
     */
    public List<@Nullable Object[]> rows(int columns) {
        return SqlEncoding.decode(bytes, "a page of rows", in -> readRows(in, columns));
    }

    private List<@Nullable Object[]> readRows(ByteReader in, int columns) throws MalformedException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        // A correct replica starts no row beyond the page size. Enforcing that limits how much memory a faulty
        // replica's page can take once decoded.
        while (columns > 0 && in.remaining() > 0 && bytes.length - in.remaining() < SqlProtocolLimits.PAGE_BYTES) {
            @Nullable Object[] row = new Object[columns];
            for (int i = 0; i < columns; i++) {
                row[i] = SqlValueFormat.read(in);
            }
            rows.add(row);
        }
        return rows;
    }

    static ResultPage read(ByteReader in) throws MalformedException {
        return new ResultPage(in.getBytes());
    }
}
