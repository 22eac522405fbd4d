package io.quorate.kv.state;

import io.quorate.kv.wire.Rows;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows of an earlier revision: the current ones, except where a key has a trail. For a key that has one but did not
 * exist then, it gives a row that records a deletion, so that each step does bounded work.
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
