package io.quorate.runtime;

import io.quorate.crypto.Corretto;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Loads native signatures in the background once they are worth it, so that no start or short-lived client waits. */
final class Acceleration implements Supplier<@Nullable Corretto> {
    private static final int USES_BEFORE_LOADING = 50;

    private final AtomicInteger uses = new AtomicInteger();
    private volatile @Nullable Corretto loaded;

    private Acceleration() {}

    static SignatureScheme scheme() {
        return new Ed25519Scheme(new Acceleration());
    }

    @Override
    public @Nullable Corretto get() {
        if (uses.get() < USES_BEFORE_LOADING && uses.incrementAndGet() == USES_BEFORE_LOADING) {
            Thread loader = new Thread(() -> loaded = Corretto.load(), "quorate-native-loader");
            loader.setDaemon(true);
            loader.start();
        }
        return loaded;
    }
}
