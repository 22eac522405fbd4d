package io.quorate;

import java.util.ServiceLoader;

/** Finds the implementations of the builders, so that the API depends on nothing behind it. */
final class Builders {
    private Builders() {}

    static <T> T fresh(Class<T> type) {
        return ServiceLoader.load(type, type.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No implementation of " + type.getName()
                        + " was found; a repackaged jar must keep the files under META-INF/services."));
    }
}
