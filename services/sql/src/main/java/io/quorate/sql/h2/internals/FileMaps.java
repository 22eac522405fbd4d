package io.quorate.sql.h2.internals;

import java.lang.reflect.Field;
import org.h2.mvstore.MVMap;

/**
 * H2 limits its cache of pages, and the pages that wait to be written, by their size in the heap. It samples only one entry in a
 * hundred for that, so a few long rows among many short ones would count as short, and could fill the heap.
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
