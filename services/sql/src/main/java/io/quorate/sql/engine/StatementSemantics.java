package io.quorate.sql.engine;

import io.quorate.jdbc.protocol.ConnectionTimeZone;

/**
 * The settings that decide a statement's meaning, apart from its text.
 *
 * @param currentRules false for a request of release 1.0.0. That release gave some wrong answers and refused fewer
 *     statements, and its logs must still replay to the state that they gave then.
 * @param zone the time zone of the connection that sent the statement
 */
public record StatementSemantics(boolean currentRules, ConnectionTimeZone zone) {
    public static final StatementSemantics FIRST_RELEASE = new StatementSemantics(false, ConnectionTimeZone.UTC);

    public static final StatementSemantics CURRENT = new StatementSemantics(true, ConnectionTimeZone.UTC);

    public StatementSemantics in(ConnectionTimeZone other) {
        return new StatementSemantics(currentRules, other);
    }
}
