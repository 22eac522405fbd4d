package io.quorate.maintenance;

import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.storage.StorageProvider.Place;
import java.nio.file.Path;

/**
 * A replica's directory, as its credentials and settings describe it.
 *
 * @param service the setting of that name, or empty
 */
public record StoppedReplica(Path directory, Genesis genesis, Member member, Place place, String service) {
    public int id() {
        return place.replica();
    }
}
