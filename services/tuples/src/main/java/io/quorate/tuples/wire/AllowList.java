package io.quorate.tuples.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A list of the names that have some right, or else everyone. The names are those of identities, except in
 * {@link SpaceGrants}.
 *
 * @param names sorted and distinct, so that equal lists have equal bytes; null for everyone
 */
public record AllowList(@Nullable List<String> names) {
    public static final AllowList EVERYONE = new AllowList(null);

    public static AllowList of(String... names) {
        List<String> sorted =
                Stream.of(names).map(TupleLimits::name).distinct().sorted().toList();
        TupleLimits.require(sorted.size() <= TupleLimits.NAMES, "names in a list", TupleLimits.NAMES);
        return new AllowList(sorted);
    }

    public static AllowList read(ByteReader in) throws MalformedException {
        return in.getBoolean()
                ? of(TupleEncoding.getList(in, TupleLimits.NAMES, "names in a list", TupleEncoding::getName)
                        .toArray(String[]::new))
                : EVERYONE;
    }

    public void write(ByteWriter out) {
        out.putBoolean(names != null);
        if (names != null) {
            out.putList(names, (name, to) -> to.putString(name));
        }
    }

    public boolean includes(String identity) {
        return names == null || names.contains(identity);
    }

    public int count() {
        return names == null ? 0 : names.size();
    }

    public Optional<List<String>> listed() {
        return Optional.ofNullable(names);
    }
}
