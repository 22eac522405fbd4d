package io.quorate.runtime.support;

import io.quorate.crypto.CorrettoEd25519;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Loads the native implementation of Ed25519 on a background thread, once signatures have been used 50 times. Loading
 * takes some hundred milliseconds, so doing it at once would slow every start and every short-lived client. Until it
 * has loaded, or if it is not installed, the pure Java implementation is used.
 */
public final class NativeSignatureLoader implements Supplier<@Nullable CorrettoEd25519> {
    private static final int USES_BEFORE_LOADING = 50;

    private final AtomicInteger uses = new AtomicInteger();
    private volatile @Nullable CorrettoEd25519 loaded;

    private NativeSignatureLoader() {}

    public static SignatureScheme scheme() {
        return new Ed25519Scheme(new NativeSignatureLoader());
    }

    @Override
    public @Nullable CorrettoEd25519 get() {
        if (uses.get() < USES_BEFORE_LOADING && uses.incrementAndGet() == USES_BEFORE_LOADING) {
            Thread loader = new Thread(() -> loaded = CorrettoEd25519.load(), "quorate-native-loader");
            loader.setDaemon(true);
            loader.start();
        }
        return loaded;
    }
}
