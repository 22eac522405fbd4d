package io.quorate.runtime;

import io.quorate.ConfigurationException;
import io.quorate.execution.TransferProvider;
import io.quorate.maintenance.MaintenanceProvider;
import io.quorate.storage.StorageProvider;
import java.util.ServiceLoader;

/** Finds what the durability module supplies. */
final class Providers {
    private Providers() {}

    static StorageProvider storage() {
        return need(ServiceLoader.load(StorageProvider.class, Providers.class.getClassLoader()), "its log on disk");
    }

    static TransferProvider transfers() {
        return need(ServiceLoader.load(TransferProvider.class, Providers.class.getClassLoader()), "state transfer");
    }

    static MaintenanceProvider maintenance() {
        return need(ServiceLoader.load(MaintenanceProvider.class, Providers.class.getClassLoader()), "backups");
    }

    private static <T> T need(ServiceLoader<T> loader, String purpose) {
        return loader.findFirst()
                .orElseThrow(() -> new ConfigurationException("Quorate needs io.quorate:quorate-durability for "
                        + purpose + "; put that jar on the class path or module path."));
    }
}
