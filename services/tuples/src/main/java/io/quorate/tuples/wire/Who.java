package io.quorate.tuples.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A list of the names that have some right, or else everyone. The names are those of identities, except in
 * {@link Grants}.
 *
 * @param names sorted and distinct, so that equal lists have equal bytes; null for everyone
 */
public record Who(@Nullable List<String> names) {
    public static final Who EVERYONE = new Who(null);

    public static Who of(String... names) {
        List<String> sorted =
                Stream.of(names).map(Limits::name).distinct().sorted().toList();
        Limits.require(sorted.size() <= Limits.NAMES, "names in a list", Limits.NAMES);
        return new Who(sorted);
    }

    public static Who read(Source in) throws MalformedException {
        return in.getBoolean()
                ? of(TupleEncoding.getList(in, Limits.NAMES, "names in a list", TupleEncoding::getName)
                        .toArray(String[]::new))
                : EVERYONE;
    }

    public void write(Sink out) {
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
