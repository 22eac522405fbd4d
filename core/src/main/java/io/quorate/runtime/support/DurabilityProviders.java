package io.quorate.runtime.support;

import io.quorate.ConfigurationException;
import io.quorate.execution.recovery.TransferProvider;
import io.quorate.maintenance.MaintenanceProvider;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ServiceLoader;

/**
 * Finds the implementations of storage, state transfer and maintenance, which are in {@code quorate-durability}. If
 * that jar is missing, the error says so; a replica never falls back to keeping its data in memory.
 */
public final class DurabilityProviders {
    /** Work on files that gives a result. */
    public interface FileTask<T> {
        T run() throws IOException;
    }

    private DurabilityProviders() {}

    public static StorageProvider storage() {
        return need(
                ServiceLoader.load(StorageProvider.class, DurabilityProviders.class.getClassLoader()),
                "its log on disk");
    }

    public static TransferProvider transfers() {
        return need(
                ServiceLoader.load(TransferProvider.class, DurabilityProviders.class.getClassLoader()),
                "state transfer");
    }

    public static MaintenanceProvider maintenance() {
        return need(
                ServiceLoader.load(MaintenanceProvider.class, DurabilityProviders.class.getClassLoader()), "backups");
    }

    /** Runs a provider's work for a method of the API, which reports a failed disk by an unchecked exception. */
    public static <T> T unchecked(FileTask<T> task) {
        try {
            return task.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <T> T need(ServiceLoader<T> loader, String purpose) {
        return loader.findFirst()
                .orElseThrow(() -> new ConfigurationException("Quorate needs io.quorate:quorate-durability for "
                        + purpose + "; put that jar on the class path or module path."));
    }
}
