package io.quorate;

import java.time.Instant;
import java.util.Optional;

/** Describes a file that holds a cluster's whole state, and none of its keys. */
public interface Backup {
    /** The id of the cluster that it is of, in hexadecimal. */
    String cluster();

    /** The name of the service, if whoever made the backup knew it. */
    Optional<String> service();

    /** The {@linkplain Step#serviceVersion agreed version} of the service, at which a restored cluster starts. */
    int serviceVersion();

    /** The last instance that it reflects. */
    long instance();

    /** The position of the last request that it reflects. */
    long position();

    /** The agreed time at that instance. */
    Instant time();

    /** The length of the state. */
    long bytes();

    /** The state's SHA-256, in hexadecimal. Kept apart from the file, it exposes a deliberate replacement. */
    String digest();
}
