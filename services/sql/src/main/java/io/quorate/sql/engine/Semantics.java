package io.quorate.sql.engine;

import io.quorate.jdbc.protocol.Zone;

/**
 * What a statement means, beside its text.
 *
 * @param corrected false for a request of release 1.0.0. That gave some wrong answers and refused less, and its logs must
 *     still replay to the state that they gave.
 */
public record Semantics(boolean corrected, Zone zone) {
    public static final Semantics FIRST_RELEASE = new Semantics(false, Zone.UTC);

    public static final Semantics CURRENT = new Semantics(true, Zone.UTC);

    public Semantics in(Zone other) {
        return new Semantics(corrected, other);
    }
}
