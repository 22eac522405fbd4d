package io.quorate.sql.h2.internals;

import java.lang.reflect.Field;
import org.h2.util.StringUtils;

/**
 * Turns off H2's cache of strings, which keeps a thousand recent texts of any length for the whole process, behind a
 * soft reference. The collector cannot clear that while a thread is using it, so another thread could run out of memory
 * however little the statements themselves hold.
 */
public final class H2TextCache {
    private static final Field MADE_AT = H2Reflection.field(StringUtils.class, "softCacheCreatedNs");

    private H2TextCache() {}

    /** H2 makes a new cache only some seconds after it made the last, so this moves that time more than a century ahead. */
    public static void disable() {
        H2Reflection.set(MADE_AT, StringUtils.class, System.nanoTime() + Long.MAX_VALUE / 2);
        StringUtils.clearCache();
    }
}
