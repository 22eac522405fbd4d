package io.quorate.sql.reservation;

import io.quorate.Command;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.jdbc.protocol.ResultDigest;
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
public final class OpenReservations {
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
    private final SortedMap<String, LinkedHashMap<ResultDigest, Long>> open = new TreeMap<>();

    private int count;

    public static OpenReservations read(ByteReader in) throws MalformedException {
        OpenReservations read = new OpenReservations();
        for (int left = in.getCount(MAX_IN_ALL); left > 0; left--) {
            read.add(
                    in.getString(),
                    new ResultDigest(in.getLong(), in.getLong(), in.getLong(), in.getLong()),
                    in.getLong());
        }
        return read;
    }

    public void write(ByteWriter out) {
        out.putInt(count);
        open.forEach((caller, grants) -> grants.forEach((digest, madeMillis) -> out.putString(caller)
                .putLong(digest.first())
                .putLong(digest.second())
                .putLong(digest.third())
                .putLong(digest.fourth())
                .putLong(madeMillis)));
    }

    public long heapBytes() {
        return count * HEAP_BYTES;
    }

    /** Takes the requested values from their counter, records the grant, and returns it encoded. */
    public byte[] grant(Command command, UUID transaction, ReservationRequest wanted, SequenceCounters counters) {
        String caller = command.caller();
        TimeAndRandomSeed seed = TimeAndRandomSeed.of(command);
        SequenceCounters.Counter counter = counters.get(wanted.counter());
        long first = 0;
        int values = 0;
        while (counter != null && values < wanted.values() && counter.step().isPresent()) {
            counter = counter.step().orElseThrow();
            first = values++ == 0 ? counter.value() : first;
        }
        if (counter != null) {
            counters.put(wanted.counter(), counter);
        }
        byte[] grant = (counter == null
                        ? new ReservationGrant(seed, "", 0, 0, 0)
                        : new ReservationGrant(seed, wanted.counter(), first, counter.value(), values))
                .encode();
        makeRoom(caller, command.time(), Math.max(1, Math.min(MAX_IN_ALL, command.memoryBudget() / 16 / HEAP_BYTES)));
        add(caller, digest(transaction, grant), command.time().toEpochMilli());
        return grant;
    }

    /** Whether each of these grants was made for this transaction, has not expired, and is listed only once. */
    public boolean areValid(String caller, UUID transaction, List<byte[]> grants, Instant now) {
        Map<ResultDigest, Long> own = open.getOrDefault(caller, new LinkedHashMap<>());
        Set<ResultDigest> seen = new HashSet<>();
        for (byte[] grant : grants) {
            ResultDigest digest = digest(transaction, grant);
            Long madeMillis = own.get(digest);
            if (madeMillis == null || isExpired(madeMillis, now) || !seen.add(digest)) {
                return false;
            }
        }
        return true;
    }

    public void release(String caller, UUID transaction, List<byte[]> grants) {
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

    private Map.Entry<ResultDigest, Long> oldest(String caller) {
        return Objects.requireNonNull(open.get(caller)).entrySet().iterator().next();
    }

    private void add(String caller, ResultDigest digest, long madeMillis) {
        if (open.computeIfAbsent(caller, name -> new LinkedHashMap<>()).put(digest, madeMillis) == null) {
            count++;
        }
    }

    private void remove(String caller, ResultDigest digest) {
        open.computeIfPresent(caller, (name, own) -> {
            count -= own.remove(digest) == null ? 0 : 1;
            return own.isEmpty() ? null : own;
        });
    }

    private static boolean isExpired(long madeMillis, Instant now) {
        return now.toEpochMilli() - madeMillis > LIFETIME.toMillis();
    }

    private static ResultDigest digest(UUID transaction, byte[] grant) {
        return ResultDigest.of(
                SqlEncoding.newWriter().putUuid(transaction).putBytes(grant).toBytes());
    }
}
