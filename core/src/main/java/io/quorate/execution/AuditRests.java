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
 * Limits the time that audits and backups take, since each pauses every replica's execution. It is replicated state.
 *
 * <p>After each one the cluster rests, whoever asked, for a time that grows with the bytes that it took. The identity that
 * asked rests for four turns, and two more for each identity that is resting already. So however many ask without end,
 * they can take only every other turn. One more may always follow at once, as when an audit is followed by a backup.
 */
final class AuditRests {
    /** Far slower than writing a checkpoint, so that these take a small part of the time. */
    private static final long BYTES_PER_MILLI = 10_000;

    /** Even the backup of an empty state makes and deletes a file. */
    private static final long SHORTEST_MILLIS = 250;

    /** The cluster's rest is kept under a name that no identity can have. */
    private static final String CLUSTER = "*";

    /** The rate and the exemption by which a log of release 1.0.0 is replayed. */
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

    /** These identities have had so many bytes of state digested or written. */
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

    /** Up to one rest may have been served in advance. */
    private void extend(String name, long millis, long agreedMillis) {
        rests.put(name, new Rest(name, Math.max(untilMillis(name) + millis, agreedMillis)));
    }

    /** The rule of a log that release 1.0.0 wrote, up to its first agreed heap. */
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
