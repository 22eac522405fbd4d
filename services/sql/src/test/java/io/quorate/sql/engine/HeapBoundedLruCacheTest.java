package io.quorate.sql.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapBoundedLruCacheTest {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    @Test
    void dropsWhatWasUsedLongestAgoToStayWithinItsPartOfTheHeap() {
        HeapBoundedLruCache<Integer, String> cache = new HeapBoundedLruCache<>(100, 2);
        assertThat(cache.put(1, "one", HEAP_BYTES / 5)).isEmpty();
        assertThat(cache.put(2, "two", HEAP_BYTES / 5)).isEmpty();
        assertThat(cache.get(1)).isEqualTo("one");
        assertThat(cache.put(3, "three", HEAP_BYTES / 5)).containsExactly("two");
        assertThat(cache.put(1, "one", HEAP_BYTES)).containsExactly("one");
        assertThat(cache.clear()).containsExactly("three");
    }
}
