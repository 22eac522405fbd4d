package io.quorate.execution;

import io.quorate.chain.Limits;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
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
final class AuditRests {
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

    private static final long IDENTITY_FREE_BYTES = Limits.MIB;

    private record Rest(String identity, long untilMillis) implements Encodable {
        static Rest decode(Source source) throws MalformedException {
            return new Rest(source.getString(Limits.NAME_BYTES), source.getNatural());
        }

        @Override
        public void encode(Sink sink) {
            sink.putString(identity).putLong(untilMillis);
        }
    }

    private final Map<String, Rest> rests = new TreeMap<>();

    boolean isResting(String identity, long agreedMillis) {
        return untilMillis(identity) > agreedMillis || untilMillis(CLUSTER) > agreedMillis;
    }

    private long untilMillis(String name) {
        Rest rest = rests.get(name);
        return rest == null ? 0 : rest.untilMillis();
    }

    /** Starts the cooldowns after a snapshot of this size was taken for these identities. */
    void rest(Set<String> identities, long stateBytes, long agreedMillis) {
        long turnMillis = Math.max(SHORTEST_MILLIS, stateBytes / BYTES_PER_MILLI);
        long resting = rests.values().stream()
                .filter(rest -> !rest.identity().equals(CLUSTER) && rest.untilMillis() > agreedMillis)
                .count();
        long ownMillis = 2 * (resting + identities.size() + 1) * turnMillis;
        rests.values().removeIf(rest -> rest.untilMillis() + ownMillis <= agreedMillis);
        extend(CLUSTER, turnMillis, agreedMillis);
        identities.forEach(name -> extend(name, ownMillis, agreedMillis));
    }

    /**
     * Adds a cooldown to the end of the previous one. Idle time since then counts toward it, but toward no later one.
     */
    private void extend(String name, long millis, long agreedMillis) {
        rests.put(name, new Rest(name, Math.max(untilMillis(name) + millis, agreedMillis)));
    }

    /**
     * Applies release 1.0.0's rule, which has no cooldown for the cluster. It holds until the log has an agreed heap.
     */
    void restByIdentity(Set<String> identities, long stateBytes, long agreedMillis) {
        rests.values().removeIf(rest -> rest.untilMillis() <= agreedMillis);
        if (stateBytes > IDENTITY_FREE_BYTES) {
            identities.forEach(
                    name -> rests.put(name, new Rest(name, agreedMillis + stateBytes / IDENTITY_BYTES_PER_MILLI)));
        }
    }

    void write(OutputStream out) throws IOException {
        Records.write(out, sink -> sink.putList(rests.values()));
    }

    static AuditRests read(InputStream in) throws IOException, MalformedException {
        AuditRests read = new AuditRests();
        Records.read(in, Limits.REQUEST_BYTES, source -> source.getList(Integer.MAX_VALUE, Rest::decode))
                .forEach(rest -> read.rests.put(rest.identity(), rest));
        return read;
    }
}
