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

/** An audit pauses every replica's execution, so an identity that asked for one then rests. It is replicated state. */
final class AuditRests {
    /** Several times slower than a snapshot, so that one identity's audits take a small share of the time. */
    private static final long BYTES_PER_MILLI = 100_000;

    /** Below this size an audit costs little more than any other request. */
    private static final long FREE_BYTES = Limits.MIB;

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
        Rest rest = rests.get(identity);
        return rest != null && agreedMillis < rest.untilMillis();
    }

    void onAudited(Set<String> identities, long stateBytes, long agreedMillis) {
        rests.values().removeIf(rest -> rest.untilMillis() <= agreedMillis);
        if (stateBytes > FREE_BYTES) {
            identities.forEach(name -> rests.put(name, new Rest(name, agreedMillis + stateBytes / BYTES_PER_MILLI)));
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
