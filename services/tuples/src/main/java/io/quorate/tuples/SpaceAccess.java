package io.quorate.tuples;

import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.SpaceGrants;
import java.util.List;
import java.util.stream.Stream;

/**
 * The spaces in which an identity may read, and those in which it may also insert and take. The rules of each space and
 * the terms of each tuple narrow it further. Immutable.
 *
 * <p>Each of the two lists holds at most 64 spaces, which need not exist yet.
 */
public final class SpaceAccess {
    /** In an identity's place: every identity that has no access of its own. In a new cluster they have none. */
    public static final String OTHERS = SpaceGrants.OTHERS;

    /** In a space's place: all of them. */
    public static final String EVERY_SPACE = "*";

    final SpaceGrants grants;

    SpaceAccess(SpaceGrants grants) {
        this.grants = grants;
    }

    /** No access at all, to start from. */
    public static SpaceAccess none() {
        return new SpaceAccess(SpaceGrants.NONE);
    }

    /** This access, and reading and counting the tuples of a space. */
    public SpaceAccess read(String space) {
        return new SpaceAccess(new SpaceGrants(with(grants.readable(), space), grants.writable()));
    }

    /** This access, and every operation on a space, which includes making it. */
    public SpaceAccess write(String space) {
        return new SpaceAccess(new SpaceGrants(grants.readable(), with(grants.writable(), space)));
    }

    /** The spaces that were given for reading. */
    public List<String> readable() {
        return grants.readable().listed().orElse(List.of(EVERY_SPACE));
    }

    /** The spaces that were given for every operation. */
    public List<String> writable() {
        return grants.writable().listed().orElse(List.of(EVERY_SPACE));
    }

    private static AllowList with(AllowList spaces, String space) {
        List<String> names = spaces.names();
        try {
            return names == null || space.equals(EVERY_SPACE)
                    ? AllowList.EVERYONE
                    : AllowList.of(
                            Stream.concat(names.stream(), Stream.of(space)).toArray(String[]::new));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("'" + space + "' cannot be the name of a space. " + e.getMessage(), e);
        }
    }
}
