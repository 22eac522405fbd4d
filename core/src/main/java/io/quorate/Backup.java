package io.quorate;

import java.time.Instant;
import java.util.Optional;

/** Describes a file that holds a cluster's whole state, and none of its keys. */
public interface Backup {
    /** The id of the cluster that was backed up, in hexadecimal. */
    String cluster();

    /** The name of the service, if whoever made the backup knew it. */
    Optional<String> service();

    /** The {@linkplain Step#serviceVersion agreed version} of the service, at which a restored cluster starts. */
    int serviceVersion();

    /** The last consensus instance whose batch the state includes. */
    long instance();

    /** The position of the last request that the state includes. */
    long position();

    /** The agreed time at that instance. */
    Instant time();

    /** The size of the state in bytes. */
    long bytes();

    /**
     * The state's SHA-256, in hexadecimal. Keep it apart from the file to be able to detect that the file has been
     * replaced.
     */
    String digest();
}
