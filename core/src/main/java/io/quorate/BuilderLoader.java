package io.quorate;

import java.util.ServiceLoader;

/**
 * Loads the implementations of the builders and of {@link Maintenance} through {@link ServiceLoader}, so that the API's
 * package depends on no other.
 */
final class BuilderLoader {
    private BuilderLoader() {}

    static <T> T fresh(Class<T> type) {
        return ServiceLoader.load(type, type.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No implementation of " + type.getName()
                        + " was found; a repackaged jar must keep the files under META-INF/services."));
    }
}
