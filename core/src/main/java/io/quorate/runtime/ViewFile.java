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

/** The file {@code view}, in which a directory remembers how far it has followed the chain of views. */
final class ViewFile {
    private static final Logger LOG = LoggerFactory.getLogger(ViewFile.class);
    private static final SmallFile FILE = new SmallFile(0x51564957, 1); // "QVIW"

    private final @Nullable Path directory;
    private final Digest genesis;

    /** Without a directory nothing is remembered. */
    ViewFile(@Nullable Path directory, Genesis genesis) {
        this.directory = directory;
        this.genesis = genesis.id();
    }

    /** This view, or the file's if that is newer. A damaged file only costs the way through the chain again. */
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

    /** Several processes may share a client's directory, and it may be read-only. */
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
