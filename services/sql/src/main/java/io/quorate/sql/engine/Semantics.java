package io.quorate.sql.engine;

import io.quorate.jdbc.protocol.Zone;

/**
 * The settings that decide a statement's meaning, apart from its text.
 *
 * @param corrected false for a request of release 1.0.0. That release gave some wrong answers and refused fewer
 *     statements, and its logs must still replay to the state that they gave then.
 * @param zone the time zone of the connection that sent the statement
 */
public record Semantics(boolean corrected, Zone zone) {
    public static final Semantics FIRST_RELEASE = new Semantics(false, Zone.UTC);

    public static final Semantics CURRENT = new Semantics(true, Zone.UTC);

    public Semantics in(Zone other) {
        return new Semantics(corrected, other);
    }
}
