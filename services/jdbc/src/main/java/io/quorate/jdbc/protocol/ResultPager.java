package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Divides a query's rows into pages and builds the {@link StatementOutcome.Rows}. It keeps only the first page and the one being
 * filled, so a large result need not fit in the heap.
 */
public final class ResultPager {
    private final List<ResultColumn> columns;
    private final BiConsumer<ResultDigest, ResultPage> laterPageConsumer;
    private final List<ResultDigest> later = new ArrayList<>();
    private ByteWriter open = SqlEncoding.newWriter();
    private @Nullable ResultPage first;

    /**
     * @param laterPageConsumer receives each page but the first, to keep it for {@link SqlRequest.Fetch}. A replay that needs only
     *     the digests may drop them.
     */
    public ResultPager(List<ResultColumn> columns, BiConsumer<ResultDigest, ResultPage> laterPageConsumer) {
        this.columns = List.copyOf(columns);
        this.laterPageConsumer = laterPageConsumer;
    }

    /**
     * Adds a row, which must have a value for each column. Returns false, and adds nothing, if the result already has
     * {@link SqlProtocolLimits#PAGES} pages.
     */
    public boolean add(@Nullable Object[] row) {
        if (row.length != columns.size()) {
            throw new IllegalArgumentException(
                    "A row has " + row.length + " values for " + columns.size() + " columns.");
        }
        if (later.size() == SqlProtocolLimits.PAGES - 1) {
            return false;
        }
        for (Object value : row) {
            SqlValueFormat.write(open, value);
        }
        if (open.written() >= SqlProtocolLimits.PAGE_BYTES) {
            endPage();
        }
        return true;
    }

    public StatementOutcome.Rows finish() {
        if (open.written() > 0) {
            endPage();
        }
        return new StatementOutcome.Rows(
                columns, first == null ? StatementOutcome.Rows.NONE.first() : first, List.copyOf(later));
    }

    private void endPage() {
        ResultPage page = new ResultPage(open.toBytes());
        open = SqlEncoding.newWriter();
        if (first == null) {
            first = page;
        } else {
            ResultDigest digest = page.digest();
            later.add(digest);
            laterPageConsumer.accept(digest, page);
        }
    }
}
