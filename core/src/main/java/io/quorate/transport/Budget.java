package io.quorate.transport;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Bytes that many connections draw on, which may be a part of a larger budget. Thread-safe. */
final class Budget {
    private final AtomicLong free;
    private final @Nullable Budget whole;

    Budget(long bytes) {
        this(bytes, null);
    }

    private Budget(long bytes, @Nullable Budget whole) {
        this.free = new AtomicLong(bytes);
        this.whole = whole;
    }

    Budget part(long bytes) {
        return new Budget(bytes, this);
    }

    boolean take(long bytes) {
        if (free.addAndGet(-bytes) < 0 || (whole != null && !whole.take(bytes))) {
            free.addAndGet(bytes);
            return false;
        }
        return true;
    }

    void giveBack(long bytes) {
        free.addAndGet(bytes);
        if (whole != null) {
            whole.giveBack(bytes);
        }
    }
}
