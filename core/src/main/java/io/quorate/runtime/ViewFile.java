package io.quorate.runtime;

import io.quorate.ConfigurationException;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.membership.Genesis;
import io.quorate.membership.View;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manages the file {@code view}, which holds the newest view that a replica or client has verified. Without it, every
 * start would begin from the view in the credentials, whose members may all have been replaced.
 */
final class ViewFile {
    private static final Logger LOG = LoggerFactory.getLogger(ViewFile.class);
    private static final SmallFile FILE = new SmallFile(0x51564957, 1); // "QVIW"

    private final @Nullable Path directory;
    private final Digest genesis;

    /** If the directory is null, nothing is saved. */
    ViewFile(@Nullable Path directory, Genesis genesis) {
        this.directory = directory;
        this.genesis = genesis.id();
    }

    /**
     * Returns the file's view if it is newer than {@code known}, and otherwise {@code known}. A damaged file is
     * ignored, since the later views can be verified again.
     */
    View orNewer(View known) {
        if (directory == null || !Files.exists(directory.resolve("view"))) {
            return known;
        }
        Path file = directory.resolve("view");
        try {
            return FILE.read(file, source -> {
                View view = View.decode(source);
                Source.require(Digest.decode(source).equals(seal(view)), "it is damaged, or another cluster's");
                return view.number() > known.number() ? view : known;
            });
        } catch (SmallFile.UnknownFormatException e) {
            throw new ConfigurationException(file + " cannot be used: " + e.getMessage() + ".", e);
        } catch (IOException | MalformedException e) {
            LOG.warn("{} is passed over: {}", file, e.getMessage());
            return known;
        }
    }

    /**
     * Saves the view unless the file has a newer one, as it may when several processes share a client's directory. A
     * failure is only logged, because the directory may be read-only.
     */
    void remember(View view) {
        try {
            if (directory != null && orNewer(view).equals(view)) {
                FILE.write(directory.resolve("view"), sink -> sink.put(view).put(seal(view)));
            }
        } catch (IOException | ConfigurationException e) {
            LOG.warn("View {} cannot be remembered in {}: {}", view.number(), directory, e.toString());
        }
    }

    private Digest seal(View view) {
        return Digest.of(sink -> sink.put(genesis).put(view));
    }
}
