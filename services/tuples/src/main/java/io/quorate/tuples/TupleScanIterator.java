package io.quorate.tuples;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.LongFunction;

/** Iterates over the tuples of a scan, and fetches each page only when the iteration reaches it. */
final class TupleScanIterator implements Iterator<Tuple> {
    private final LongFunction<Outcome> pageAfter;
    private Iterator<Tuple> page = Collections.emptyIterator();
    private long last;
    private boolean more = true;

    TupleScanIterator(LongFunction<Outcome> pageAfter) {
        this.pageAfter = pageAfter;
    }

    @Override
    public boolean hasNext() {
        if (!page.hasNext() && more) {
            Outcome next = pageAfter.apply(last);
            page = next.tuples(0).iterator();
            last = next.number(0);
            more = last != 0;
        }
        return page.hasNext();
    }

    @Override
    public Tuple next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return page.next();
    }
}
