package io.quorate.execution.state;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.protocol.limits.ProtocolLimits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Limits how often clients may order audits and backups, since each one pauses execution on every replica. It is
 * replicated state and uses agreed time, so all replicas refuse the same requests.
 *
 * <p>After each snapshot the whole cluster has a cooldown of one turn, whose length grows with the size of the state.
 * The identity that asked has a cooldown of four turns, plus two for each identity that is already cooling down.
 * However many identities keep asking, they can therefore take only every other turn, which leaves room for a newcomer.
 * After a quiet time a second snapshot may follow the first at once, as when an audit is followed by a backup.
 */
final class SnapshotRateLimit {
    /**
     * A turn lasts 1 ms for this many bytes. Writing a snapshot is much faster, so snapshots take a small part of the
     * time.
     */
    private static final long BYTES_PER_MILLI = 10_000;

    /** A turn has a minimum length, because even the backup of an empty state creates and deletes a file. */
    private static final long SHORTEST_MILLIS = 250;

    /** The cluster's own cooldown is stored under this name, which no identity can have. */
    private static final String CLUSTER = "*";

    /**
     * Release 1.0.0 used this rate, and exempted states up to the size below. Its logs must replay by the same rule.
     */
    private static final long IDENTITY_BYTES_PER_MILLI = 100_000;

    private static final long IDENTITY_FREE_BYTES = ProtocolLimits.MIB;

    private record Cooldown(String identity, long untilMillis) implements Encodable {
        static Cooldown decode(ByteReader reader) throws MalformedException {
            return new Cooldown(reader.getString(ProtocolLimits.NAME_BYTES), reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putString(identity).putLong(untilMillis);
        }
    }

    private final Map<String, Cooldown> cooldowns = new TreeMap<>();

    boolean isCoolingDown(String identity, long agreedMillis) {
        return untilMillis(identity) > agreedMillis || untilMillis(CLUSTER) > agreedMillis;
    }

    private long untilMillis(String name) {
        Cooldown cooldown = cooldowns.get(name);
        return cooldown == null ? 0 : cooldown.untilMillis();
    }

    /** Starts the cooldowns after a snapshot of this size was taken for these identities. */
    void startCooldown(Set<String> identities, long stateBytes, long agreedMillis) {
        long turnMillis = Math.max(SHORTEST_MILLIS, stateBytes / BYTES_PER_MILLI);
        long resting = cooldowns.values().stream()
                .filter(cooldown -> !cooldown.identity().equals(CLUSTER) && cooldown.untilMillis() > agreedMillis)
                .count();
        long ownMillis = 2 * (resting + identities.size() + 1) * turnMillis;
        cooldowns.values().removeIf(cooldown -> cooldown.untilMillis() + ownMillis <= agreedMillis);
        extend(CLUSTER, turnMillis, agreedMillis);
        identities.forEach(name -> extend(name, ownMillis, agreedMillis));
    }

    /**
     * Adds a cooldown to the end of the previous one. Idle time since then counts toward it, but toward no later one.
     */
    private void extend(String name, long millis, long agreedMillis) {
        cooldowns.put(name, new Cooldown(name, Math.max(untilMillis(name) + millis, agreedMillis)));
    }

    /**
     * Applies release 1.0.0's rule, which has no cooldown for the cluster. It holds until the log has an agreed heap.
     */
    void startFirstReleaseCooldown(Set<String> identities, long stateBytes, long agreedMillis) {
        cooldowns.values().removeIf(cooldown -> cooldown.untilMillis() <= agreedMillis);
        if (stateBytes > IDENTITY_FREE_BYTES) {
            identities.forEach(name ->
                    cooldowns.put(name, new Cooldown(name, agreedMillis + stateBytes / IDENTITY_BYTES_PER_MILLI)));
        }
    }

    void write(OutputStream out) throws IOException {
        RecordStreams.write(out, writer -> writer.putList(cooldowns.values()));
    }

    static SnapshotRateLimit read(InputStream in) throws IOException, MalformedException {
        SnapshotRateLimit read = new SnapshotRateLimit();
        RecordStreams.read(
                        in, ProtocolLimits.REQUEST_BYTES, reader -> reader.getList(Integer.MAX_VALUE, Cooldown::decode))
                .forEach(cooldown -> read.cooldowns.put(cooldown.identity(), cooldown));
        return read;
    }
}
