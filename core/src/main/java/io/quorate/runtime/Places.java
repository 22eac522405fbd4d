package io.quorate.runtime;

import io.quorate.ConfigurationException;
import io.quorate.membership.Genesis;
import io.quorate.settings.Setting;
import io.quorate.settings.Settings;
import io.quorate.settings.Table;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the directories of a replica's log and checkpoints from its settings. */
final class Places {
    private Places() {}

    /**
     * Resolves {@code log.dir} and {@code checkpoint.dir} against {@code base}. If {@code data} is given, it replaces
     * {@code data/} in the default of a setting that is not set.
     */
    static StorageProvider.Place of(Genesis genesis, int replica, Settings settings, Path base, @Nullable Path data) {
        Path log = resolve(Table.LOG_DIR, settings, base, data);
        Path checkpoints = resolve(Table.CHECKPOINT_DIR, settings, base, data);
        checkApart(log, checkpoints);
        return new StorageProvider.Place(genesis.id(), replica, log, checkpoints);
    }

    static void checkApart(Path log, Path checkpoints) {
        if (log.startsWith(checkpoints) || checkpoints.startsWith(log)) {
            throw new ConfigurationException("log.dir (" + log + ") and checkpoint.dir (" + checkpoints
                    + ") must be two directories, neither inside the other.");
        }
    }

    static boolean holdsAnything(Path directory) {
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
