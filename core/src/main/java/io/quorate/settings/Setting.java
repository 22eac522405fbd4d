package io.quorate.settings;

import java.util.function.Function;

/**
 * The definition of one setting: its name, whom it applies to, how its text is parsed, and its default.
 *
 * @param parser throws {@link IllegalArgumentException} saying what it expected
 */
public record Setting<T>(String name, Scope scope, Function<String, T> parser, T fallback) {
    /** A replica's setting that takes any text, because its value is interpreted outside the core. */
    static Setting<String> ofText(String name) {
        return new Setting<>(name, Scope.REPLICA, Function.identity(), "");
    }

    /** Whether a setting applies to replicas, to clients or to both. */
    public enum Scope {
        REPLICA,
        CLIENT,
        BOTH;

        boolean overlaps(Scope other) {
            return this == other || this == BOTH || other == BOTH;
        }
    }
}
