package io.quorate.tuples.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one space. This is the encoded form of the API's {@code SpaceRules}.
 *
 * @param owners null only in a request. A new space is then owned by its creator, and an existing one keeps its
 *     owners.
 */
public record Rules(
        Who inserters,
        @Nullable Who owners,
        long maxBytes,
        @Nullable String policy,
        List<String> triggers) {
    public static final Rules OPEN = new Rules(Who.EVERYONE, null, Long.MAX_VALUE, null, List.of());

    public static Rules read(Source in) throws MalformedException {
        return new Rules(
                Who.read(in),
                in.getBoolean() ? Who.read(in) : null,
                in.getLong(0, Long.MAX_VALUE),
                in.getBoolean() ? TupleEncoding.getName(in) : null,
                TupleEncoding.getList(in, Limits.TRIGGERS, "triggers in a space", TupleEncoding::getName));
    }

    public void write(Sink out) {
        inserters.write(out);
        out.putBoolean(owners != null);
        if (owners != null) {
            owners.write(out);
        }
        out.putLong(maxBytes).putBoolean(policy != null);
        if (policy != null) {
            out.putString(policy);
        }
        out.putList(triggers, (name, to) -> to.putString(name));
    }

    public Rules ownedBy(Who who) {
        return new Rules(inserters, who, maxBytes, policy, triggers);
    }
}
