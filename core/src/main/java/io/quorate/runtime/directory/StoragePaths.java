package io.quorate.runtime.directory;

import io.quorate.ConfigurationException;
import io.quorate.membership.Genesis;
import io.quorate.settings.Setting;
import io.quorate.settings.SettingCatalog;
import io.quorate.settings.Settings;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the directories of a replica's log and checkpoints from its settings. */
public final class StoragePaths {
    private StoragePaths() {}

    /**
     * Resolves {@code log.dir} and {@code checkpoint.dir} against {@code base}. If {@code data} is given, it replaces
     * {@code data/} in the default of a setting that is not set.
     */
    public static StorageProvider.StorageLocation of(
            Genesis genesis, int replica, Settings settings, Path base, @Nullable Path data) {
        Path log = resolve(SettingCatalog.LOG_DIR, settings, base, data);
        Path checkpoints = resolve(SettingCatalog.CHECKPOINT_DIR, settings, base, data);
        checkApart(log, checkpoints);
        return new StorageProvider.StorageLocation(genesis.id(), replica, log, checkpoints);
    }

    public static void checkApart(Path log, Path checkpoints) {
        if (log.startsWith(checkpoints) || checkpoints.startsWith(log)) {
            throw new ConfigurationException("log.dir (" + log + ") and checkpoint.dir (" + checkpoints
                    + ") must be two directories, neither inside the other.");
        }
    }

    public static boolean holdsAnything(Path directory) {
        if (Files.notExists(directory)) {
            return false;
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.anyMatch(entry -> !entry.endsWith("lost+found"));
        } catch (IOException e) {
            throw new ConfigurationException(directory + " is not a directory that this user can read.", e);
        }
    }

    private static Path resolve(Setting<Path> setting, Settings settings, Path base, @Nullable Path data) {
        Path path = settings.get(setting);
        Path resolved = data == null || settings.has(setting) ? base.resolve(path) : data.resolve(path.getFileName());
        return resolved.toAbsolutePath().normalize();
    }
}
