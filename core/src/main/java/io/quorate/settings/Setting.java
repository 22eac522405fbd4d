package io.quorate.settings;

import java.util.function.Function;

/**
 * One row of the table of settings.
 *
 * @param parser throws {@link IllegalArgumentException} saying what it expected
 */
public record Setting<T>(String name, Scope scope, Function<String, T> parser, T fallback) {
    /** A replica's setting that takes any text, because its value is interpreted outside the core. */
    static Setting<String> ofText(String name) {
        return new Setting<>(name, Scope.REPLICA, Function.identity(), "");
    }

    /** Whom a setting concerns. */
    public enum Scope {
        REPLICA,
        CLIENT,
        BOTH;

        boolean overlaps(Scope other) {
            return this == other || this == BOTH || other == BOTH;
        }
    }
}
