package io.quorate.kv.state;

import io.quorate.kv.wire.Rows;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the rows as they were at an earlier revision. It merges the current rows with the histories of the keys
 * that have changed.
 *
 * <p>For a key that has a history but did not exist at that revision, it returns a deletion row instead of skipping
 * ahead. Each call therefore does bounded work, however many keys were created since.
 */
final class PastWalk implements Walk {
    private final Walk current;
    private final Iterator<Map.Entry<byte[], Trail>> trails;
    private final long revision;
    private final int direction;
    private byte @Nullable [] row;
    private Map.@Nullable Entry<byte[], Trail> trail;

    PastWalk(Walk current, NavigableMap<byte[], Trail> trails, long revision, boolean descending) {
        this.current = current;
        this.trails = (descending ? trails.descendingMap() : trails).entrySet().iterator();
        this.revision = revision;
        this.direction = descending ? -1 : 1;
        row = current.next();
        trail = nextTrail();
    }

    @Override
    public byte @Nullable [] next() {
        byte[] passed = row;
        Map.Entry<byte[], Trail> changed = trail;
        int order = passed == null ? 1 : changed == null ? -1 : direction * Rows.compareKey(passed, changed.getKey());
        if (order <= 0) {
            row = current.next();
        }
        if (order < 0 || changed == null) {
            return passed;
        }
        trail = nextTrail();
        byte[] then = changed.getValue().rowAt(revision);
        return then != null ? then : Rows.of(changed.getKey(), Table.NOTHING, Rows.DELETED, 0, 0, Table.NOTHING);
    }

    private Map.@Nullable Entry<byte[], Trail> nextTrail() {
        return trails.hasNext() ? trails.next() : null;
    }
}
