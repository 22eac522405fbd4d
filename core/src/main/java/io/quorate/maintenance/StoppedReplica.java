package io.quorate.maintenance;

import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.nio.file.Path;

/**
 * The directory of a replica that is not running, as its credentials and settings describe it.
 *
 * @param service the value of the setting {@code service}, or an empty string
 */
public record StoppedReplica(Path directory, Genesis genesis, Member member, StorageLocation location, String service) {
    public int id() {
        return location.replica();
    }
}
