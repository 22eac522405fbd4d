package io.quorate.execution;

import io.quorate.RefusedException;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The service's timers. They are replicated state, so the limit is fixed. */
final class Timers {
    static final int MOST = 1_000_000;

    record Timer(long dueMillis, long number) implements Encodable {
        static Timer decode(Source source) throws MalformedException {
            return new Timer(source.getNatural(), source.getLong());
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(dueMillis).putLong(number);
        }
    }

    private final Map<Long, Timer> byNumber = new HashMap<>();
    private final NavigableSet<Timer> byDue =
            new TreeSet<>(Comparator.comparingLong(Timer::dueMillis).thenComparingLong(Timer::number));

    void set(long number, long dueMillis) {
        if (byNumber.size() >= MOST && !byNumber.containsKey(number)) {
            throw new RefusedException("A service may have at most " + MOST + " timers");
        }
        cancel(number);
        Timer timer = new Timer(dueMillis, number);
        byNumber.put(number, timer);
        byDue.add(timer);
    }

    void cancel(long number) {
        Timer timer = byNumber.remove(number);
        if (timer != null) {
            byDue.remove(timer);
        }
    }

    long nextDueMillis() {
        return byDue.isEmpty() ? Long.MAX_VALUE : byDue.first().dueMillis;
    }

    /** Removes the earliest timer, which must exist, and gives its number. */
    long takeNext() {
        long number = byDue.first().number;
        cancel(number);
        return number;
    }

    void write(OutputStream out) throws IOException {
        Records.write(out, sink -> sink.putInt(byDue.size()));
        for (Timer timer : byDue) {
            Records.write(out, timer);
        }
    }

    void read(InputStream in) throws IOException, MalformedException {
        for (int left = Records.read(in, Integer.BYTES, source -> source.getCount(MOST)); left > 0; left--) {
            Timer timer = Records.read(in, 2 * Long.BYTES, Timer::decode);
            set(timer.number, timer.dueMillis);
        }
    }
}
