package io.quorate.sql.h2.internals;

import java.lang.reflect.Field;
import org.h2.mvstore.MVMap;

/**
 * Makes H2 measure every entry of a B-tree in files. H2 limits its page cache, and the pages that wait to be written,
 * by their size in the heap, but samples only one entry in a hundred for that. A few long rows among many short ones
 * would count as short, and could fill the heap.
 */
final class FileMaps {
    private static final Field KEY_ESTIMATE = Internals.field(MVMap.class, "avgKeySize");
    private static final Field VALUE_ESTIMATE = Internals.field(MVMap.class, "avgValSize");

    private FileMaps() {}

    static void measureEveryEntry(MVMap<?, ?> map) {
        Internals.set(KEY_ESTIMATE, map, null);
        Internals.set(VALUE_ESTIMATE, map, null);
    }
}
