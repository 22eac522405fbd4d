package io.quorate.sql.portable.store.h2;

import io.quorate.sql.h2.internals.H2Reflection;
import java.lang.reflect.Field;
import org.h2.mvstore.MVMap;

/**
 * Makes H2 measure every entry of a B-tree in files. H2 limits its page cache, and the pages that wait to be written,
 * by their size in the heap, but samples only one entry in a hundred for that. A few long rows among many short ones
 * would count as short, and could fill the heap.
 */
final class ExactPageSizes {
    private static final Field KEY_ESTIMATE = H2Reflection.field(MVMap.class, "avgKeySize");
    private static final Field VALUE_ESTIMATE = H2Reflection.field(MVMap.class, "avgValSize");

    private ExactPageSizes() {}

    static void measureEveryEntry(MVMap<?, ?> map) {
        H2Reflection.set(KEY_ESTIMATE, map, null);
        H2Reflection.set(VALUE_ESTIMATE, map, null);
    }
}
