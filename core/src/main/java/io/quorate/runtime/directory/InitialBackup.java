package io.quorate.runtime.directory;

import static java.util.Objects.requireNonNull;

import io.quorate.Progress;
import io.quorate.crypto.Digest;
import io.quorate.maintenance.MaintenanceProvider.InitialState;
import io.quorate.membership.View;
import io.quorate.runtime.support.DurabilityProviders;
import io.quorate.storage.CheckpointStore;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The backup from which a new cluster starts. Its state becomes every replica's checkpoint of instance 0. */
public final class InitialBackup {
    private final Path backup;
    private final Progress progress;
    private @Nullable InitialState seed;

    public InitialBackup(Path backup, Progress progress) {
        this.backup = backup;
        this.progress = progress;
    }

    public int serviceVersion() {
        return DurabilityProviders.unchecked(
                        () -> DurabilityProviders.maintenance().describe(backup))
                .serviceVersion();
    }

    /**
     * Checks the backup, and returns the digest of the initial state for the genesis to record. The state includes the
     * new cluster's first view, so the digest depends on that view.
     */
    public Digest bindTo(View first) {
        seed = DurabilityProviders.unchecked(
                () -> DurabilityProviders.maintenance().seed(backup, first, progress));
        return seed.checkpoint().digest();
    }

    /** Writes the initial checkpoint into one replica's formatted storage. {@link #bindTo} must have been called. */
    void writeCheckpoint(StorageProvider provider, StorageProvider.StorageLocation location) throws IOException {
        InitialState bound = requireNonNull(seed);
        try (Storage storage = provider.open(location, true);
                CheckpointStore.Draft draft = storage.checkpoints().create()) {
            bound.writeTo(draft.out(), "Writing replica " + location.replica());
            draft.publish(bound.checkpoint());
        }
    }
}
