package io.quorate.execution.service;

import io.quorate.RefusedException;
import io.quorate.accounting.UsageByHolder;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The service's timers, which are replicated state. Each is charged to the identity whose command set it, so that one
 * client cannot use up the room for all. Timers fire in order of due time and then of number, on every replica alike.
 */
public final class ServiceTimers {
    /** Release 1.0.0's limit, which applies until the log has an agreed heap. */
    static final int MOST = 1_000_000;

    /** The owner of a timer that no client's command set. No identity has this name. */
    static final String NOBODY = "";

    record Timer(long dueMillis, long number, String owner) implements Encodable {
        static Timer decode(ByteReader reader) throws MalformedException {
            return new Timer(
                    reader.getNatural(),
                    reader.getLong(),
                    reader.remaining() == 0 ? NOBODY : reader.getString(ProtocolLimits.NAME_BYTES));
        }

        /** A timer without an owner is encoded exactly as release 1.0.0 did. */
        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(dueMillis).putLong(number);
            if (!owner.equals(NOBODY)) {
                writer.putString(owner);
            }
        }
    }

    private final Map<Long, Timer> byNumber = new HashMap<>();
    private final NavigableSet<Timer> byDue =
            new TreeSet<>(Comparator.comparingLong(Timer::dueMillis).thenComparingLong(Timer::number));
    private final UsageByHolder<String> counts = UsageByHolder.byName();

    public int count() {
        return byNumber.size();
    }

    boolean has(long number) {
        return byNumber.containsKey(number);
    }

    /** Throws unless this identity may have another timer. */
    void requireRoom(String identity, @Nullable HeapShares heap) {
        if (heap == null && byNumber.size() >= MOST) {
            throw new RefusedException("A service may have at most " + MOST + " timers");
        }
        if (heap != null && !counts.hasRoom(identity, 1, heap.timers())) {
            throw new RefusedException("The replicas have room for " + heap.timers() + " timers, and this caller has "
                    + counts.of(identity) + " already");
        }
    }

    /** Sets a timer. If it exists already, it keeps its owner. */
    void set(long number, long dueMillis, String owner) {
        Timer before = byNumber.get(number);
        Timer timer = new Timer(dueMillis, number, before == null ? owner : before.owner);
        if (before == null) {
            counts.add(owner, 1);
        } else {
            byDue.remove(before);
        }
        byNumber.put(number, timer);
        byDue.add(timer);
    }

    void cancel(long number) {
        Timer timer = byNumber.remove(number);
        if (timer != null) {
            byDue.remove(timer);
            counts.add(timer.owner, -1);
        }
    }

    long nextDueMillis() {
        return byDue.isEmpty() ? Long.MAX_VALUE : byDue.first().dueMillis;
    }

    /** Removes the earliest timer, which must exist. */
    Timer takeNext() {
        Timer timer = byDue.first();
        cancel(timer.number);
        return timer;
    }

    void write(OutputStream out) throws IOException {
        RecordStreams.write(out, writer -> writer.putInt(byDue.size()));
        for (Timer timer : byDue) {
            RecordStreams.write(out, timer);
        }
    }

    void read(InputStream in) throws IOException, MalformedException {
        // Timers share one string for each owner, as they did when they were set, so a restored state needs no more
        // heap.
        Map<String, String> owners = new HashMap<>();
        for (int left = RecordStreams.read(in, Integer.BYTES, reader -> reader.getCount(Integer.MAX_VALUE));
                left > 0;
                left--) {
            Timer timer = RecordStreams.read(in, 1024, Timer::decode);
            set(timer.number, timer.dueMillis, owners.computeIfAbsent(timer.owner, name -> name));
        }
    }
}
