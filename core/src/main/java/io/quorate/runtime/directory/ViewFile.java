package io.quorate.runtime.directory;

import io.quorate.ConfigurationException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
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
public final class ViewFile {
    private static final Logger LOG = LoggerFactory.getLogger(ViewFile.class);
    private static final SmallFileFormat FILE = new SmallFileFormat(0x51564957, 1); // "QVIW"

    private final @Nullable Path directory;
    private final Digest genesis;

    /** If the directory is null, nothing is saved. */
    public ViewFile(@Nullable Path directory, Genesis genesis) {
        this.directory = directory;
        this.genesis = genesis.id();
    }

    /**
     * Returns the file's view if it is newer than {@code known}, and otherwise {@code known}. A damaged file is
     * ignored, since the later views can be verified again.
     */
    public View orNewer(View known) {
        if (directory == null || !Files.exists(directory.resolve("view"))) {
            return known;
        }
        Path file = directory.resolve("view");
        try {
            return FILE.read(file, reader -> {
                View view = View.decode(reader);
                ByteReader.require(Digest.decode(reader).equals(checksum(view)), "it is damaged, or another cluster's");
                return view.number() > known.number() ? view : known;
            });
        } catch (SmallFileFormat.UnknownFormatException e) {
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
    public void remember(View view) {
        try {
            if (directory != null && orNewer(view).equals(view)) {
                FILE.write(directory.resolve("view"), writer -> writer.put(view).put(checksum(view)));
            }
        } catch (IOException | ConfigurationException e) {
            LOG.warn("View {} cannot be remembered in {}: {}", view.number(), directory, e.toString());
        }
    }

    private Digest checksum(View view) {
        return Digest.of(writer -> writer.put(genesis).put(view));
    }
}
