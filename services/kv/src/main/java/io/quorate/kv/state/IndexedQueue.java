package io.quorate.kv.state;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A queue in a circular array, whose items can also be read by index. The array shrinks as well as grows, so a queue
 * that was once long does not keep memory that no quota counts.
 */
final class IndexedQueue<T> {
    private @Nullable Object[] items = new Object[2];
    private int first;
    private int size;

    int size() {
        return size;
    }

    @SuppressWarnings("unchecked") // Only add() stores anything.
    T get(int index) {
        return (T) requireNonNull(items[slot(Objects.checkIndex(index, size))]);
    }

    void add(T item) {
        if (size == items.length) {
            resize(2 * size);
        }
        items[slot(size++)] = item;
    }

    T removeFirst() {
        T item = get(0);
        items[first] = null;
        first = slot(1);
        shrink();
        return item;
    }

    void removeLast() {
        items[slot(Objects.checkIndex(size - 1, size))] = null;
        shrink();
    }

    private void shrink() {
        size--;
        if (size > 0 && size == items.length / 4) {
            resize(2 * size);
        }
    }

    /**
     * Finds the first item that passes the test by binary search, or returns the size if none does. Every item after
     * one that passes must pass too.
     */
    int firstWhere(Predicate<T> test) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (test.test(get(middle))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** The array's length is always a power of two. */
    private int slot(int index) {
        return (first + index) & (items.length - 1);
    }

    private void resize(int length) {
        Object[] resized = new Object[length];
        for (int i = 0; i < size; i++) {
            resized[i] = items[slot(i)];
        }
        items = resized;
        first = 0;
    }
}
