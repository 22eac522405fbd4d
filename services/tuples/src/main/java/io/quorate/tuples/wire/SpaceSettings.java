package io.quorate.tuples.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one space. This is the encoded form of the API's {@code SpaceRules}.
 *
 * @param owners null only in a request. A new space is then owned by its creator, and an existing one keeps its
 *     owners.
 */
public record SpaceSettings(
        AllowList inserters,
        @Nullable AllowList owners,
        long maxBytes,
        @Nullable String policy,
        List<String> triggers) {
    public static final SpaceSettings OPEN =
            new SpaceSettings(AllowList.EVERYONE, null, Long.MAX_VALUE, null, List.of());

    public static SpaceSettings read(ByteReader in) throws MalformedException {
        return new SpaceSettings(
                AllowList.read(in),
                in.getBoolean() ? AllowList.read(in) : null,
                in.getLong(0, Long.MAX_VALUE),
                in.getBoolean() ? TupleEncoding.getName(in) : null,
                TupleEncoding.getList(in, TupleLimits.TRIGGERS, "triggers in a space", TupleEncoding::getName));
    }

    public void write(ByteWriter out) {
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

    public SpaceSettings ownedBy(AllowList allowed) {
        return new SpaceSettings(inserters, allowed, maxBytes, policy, triggers);
    }
}
