package io.quorate.runtime;

import static java.util.Objects.requireNonNull;

import io.quorate.Progress;
import io.quorate.crypto.Digest;
import io.quorate.maintenance.MaintenanceProvider.Seed;
import io.quorate.membership.View;
import io.quorate.storage.Checkpoints;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The backup from which a new cluster starts. Its state becomes every replica's checkpoint of instance 0. */
final class Restoration {
    private final Path backup;
    private final Progress progress;
    private @Nullable Seed seed;

    Restoration(Path backup, Progress progress) {
        this.backup = backup;
        this.progress = progress;
    }

    int serviceVersion() {
        return Providers.unchecked(() -> Providers.maintenance().describe(backup))
                .serviceVersion();
    }

    /**
     * Checks the backup, and returns the digest of the initial state for the genesis to record. The state includes the
     * new cluster's first view, so the digest depends on that view.
     */
    Digest bindTo(View first) {
        seed = Providers.unchecked(() -> Providers.maintenance().seed(backup, first, progress));
        return seed.checkpoint().digest();
    }

    /** Writes the initial checkpoint into one replica's formatted storage. {@link #bindTo} must have been called. */
    void plant(StorageProvider provider, StorageProvider.Place place) throws IOException {
        Seed bound = requireNonNull(seed);
        try (Storage storage = provider.open(place, true);
                Checkpoints.Draft draft = storage.checkpoints().create()) {
            bound.writeTo(draft.out(), "Writing replica " + place.replica());
            draft.publish(bound.checkpoint());
        }
    }
}
