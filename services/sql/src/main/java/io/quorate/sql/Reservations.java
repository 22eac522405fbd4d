package io.quorate.sql;

import io.quorate.Command;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.jdbc.protocol.Digest;
import io.quorate.jdbc.protocol.SqlEncoding;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Makes grants, and remembers those that no commit has used yet. It is replicated state.
 *
 * <p>A grant travels through the client and the master, either of which may be faulty. A commit is therefore accepted
 * only if each of its grants is recorded here for the same caller and transaction, so that none can be forged, borrowed
 * or used twice. The replicas do not hear of a rollback, so grants expire.
 */
final class Reservations {
    private static final Duration LIFETIME = Duration.ofHours(1);

    /** Beyond this limit or the next, the oldest grants become void, and their transactions must be retried. */
    private static final int MAX_PER_CALLER = 16_384;

    private static final int MAX_IN_ALL = 262_144;

    /**
     * The heap that one grant takes, including the copies that a checkpoint makes. All grants together may take a
     * sixteenth of the memory budget.
     */
    private static final long HEAP_BYTES = 384;

    /**
     * For each caller, the time at which each grant was made, oldest first. The key is a digest of the grant and its
     * transaction's id.
     */
    private final SortedMap<String, LinkedHashMap<Digest, Long>> open = new TreeMap<>();

    private int count;

    static Reservations read(Source in) throws MalformedException {
        Reservations read = new Reservations();
        for (int left = in.getCount(MAX_IN_ALL); left > 0; left--) {
            read.add(in.getString(), new Digest(in.getLong(), in.getLong(), in.getLong(), in.getLong()), in.getLong());
        }
        return read;
    }

    void write(Sink out) {
        out.putInt(count);
        open.forEach((caller, grants) -> grants.forEach((digest, madeMillis) -> out.putString(caller)
                .putLong(digest.first())
                .putLong(digest.second())
                .putLong(digest.third())
                .putLong(digest.fourth())
                .putLong(madeMillis)));
    }

    long heapBytes() {
        return count * HEAP_BYTES;
    }

    /** Takes the requested values from their counter, records the grant, and returns it encoded. */
    byte[] grant(Command command, UUID transaction, Wish wish, Counters counters) {
        String caller = command.caller();
        Seed seed = Seed.of(command);
        Counters.Counter counter = counters.get(wish.counter());
        long first = 0;
        int values = 0;
        while (counter != null && values < wish.values() && counter.step().isPresent()) {
            counter = counter.step().orElseThrow();
            first = values++ == 0 ? counter.value() : first;
        }
        if (counter != null) {
            counters.put(wish.counter(), counter);
        }
        byte[] grant = (counter == null
                        ? new Grant(seed, "", 0, 0, 0)
                        : new Grant(seed, wish.counter(), first, counter.value(), values))
                .encode();
        makeRoom(caller, command.time(), Math.max(1, Math.min(MAX_IN_ALL, command.memoryBudget() / 16 / HEAP_BYTES)));
        add(caller, digest(transaction, grant), command.time().toEpochMilli());
        return grant;
    }

    /** Whether each of these grants was made for this transaction, has not expired, and is listed only once. */
    boolean hold(String caller, UUID transaction, List<byte[]> grants, Instant now) {
        Map<Digest, Long> own = open.getOrDefault(caller, new LinkedHashMap<>());
        Set<Digest> seen = new HashSet<>();
        for (byte[] grant : grants) {
            Digest digest = digest(transaction, grant);
            Long madeMillis = own.get(digest);
            if (madeMillis == null || isExpired(madeMillis, now) || !seen.add(digest)) {
                return false;
            }
        }
        return true;
    }

    void release(String caller, UUID transaction, List<byte[]> grants) {
        grants.forEach(grant -> remove(caller, digest(transaction, grant)));
    }

    private void makeRoom(String caller, Instant now, long most) {
        for (String each : List.copyOf(open.keySet())) {
            while (open.containsKey(each) && isExpired(oldest(each).getValue(), now)) {
                remove(each, oldest(each).getKey());
            }
        }
        if (size(caller) == MAX_PER_CALLER) {
            remove(caller, oldest(caller).getKey());
        }
        while (count >= most) {
            String largest = Collections.max(open.keySet(), Comparator.comparingInt(this::size));
            remove(largest, oldest(largest).getKey());
        }
    }

    private int size(String caller) {
        return open.getOrDefault(caller, new LinkedHashMap<>()).size();
    }

    private Map.Entry<Digest, Long> oldest(String caller) {
        return Objects.requireNonNull(open.get(caller)).entrySet().iterator().next();
    }

    private void add(String caller, Digest digest, long madeMillis) {
        if (open.computeIfAbsent(caller, name -> new LinkedHashMap<>()).put(digest, madeMillis) == null) {
            count++;
        }
    }

    private void remove(String caller, Digest digest) {
        open.computeIfPresent(caller, (name, own) -> {
            count -= own.remove(digest) == null ? 0 : 1;
            return own.isEmpty() ? null : own;
        });
    }

    private static boolean isExpired(long madeMillis, Instant now) {
        return now.toEpochMilli() - madeMillis > LIFETIME.toMillis();
    }

    private static Digest digest(UUID transaction, byte[] grant) {
        return Digest.of(
                SqlEncoding.newWriter().putUuid(transaction).putBytes(grant).toBytes());
    }
}
