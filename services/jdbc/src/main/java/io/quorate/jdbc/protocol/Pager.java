package io.quorate.jdbc.protocol;

import io.quorate.codec.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Divides a query's rows into pages and builds the {@link Outcome.Rows}. It keeps only the first page and the one being
 * filled, so a large result need not fit in the heap.
 */
public final class Pager {
    private final List<Column> columns;
    private final BiConsumer<Digest, Page> shelf;
    private final List<Digest> later = new ArrayList<>();
    private Sink open = SqlEncoding.newWriter();
    private @Nullable Page first;

    /**
     * @param shelf receives each page but the first, to keep it for {@link Request.Fetch}. A replay that needs only
     *     the digests may drop them.
     */
    public Pager(List<Column> columns, BiConsumer<Digest, Page> shelf) {
        this.columns = List.copyOf(columns);
        this.shelf = shelf;
    }

    /**
     * Adds a row, which must have a value for each column. Returns false, and adds nothing, if the result already has
     * {@link Limits#PAGES} pages.
     */
    public boolean add(@Nullable Object[] row) {
        if (row.length != columns.size()) {
            throw new IllegalArgumentException(
                    "A row has " + row.length + " values for " + columns.size() + " columns.");
        }
        if (later.size() == Limits.PAGES - 1) {
            return false;
        }
        for (Object value : row) {
            Values.write(open, value);
        }
        if (open.written() >= Limits.PAGE_BYTES) {
            endPage();
        }
        return true;
    }

    public Outcome.Rows finish() {
        if (open.written() > 0) {
            endPage();
        }
        return new Outcome.Rows(columns, first == null ? Outcome.Rows.NONE.first() : first, List.copyOf(later));
    }

    private void endPage() {
        Page page = new Page(open.toBytes());
        open = SqlEncoding.newWriter();
        if (first == null) {
            first = page;
        } else {
            Digest digest = page.digest();
            later.add(digest);
            shelf.accept(digest, page);
        }
    }
}
