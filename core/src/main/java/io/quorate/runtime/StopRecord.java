package io.quorate.runtime;

import io.quorate.ConfigurationException;
import io.quorate.atomic.Synced;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.execution.FailedRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the file that says which request stopped a replica. It is evidence that the replica never gave that request's
 * result, so it is taken away for as long as the replica runs: a crash loses the evidence rather than falsifies it.
 */
final class StopRecord {
    private static final Logger LOG = LoggerFactory.getLogger(StopRecord.class);
    private static final SmallFile FILE = new SmallFile(0x51535450, 1); // "QSTP"
    private static final String NAME = "stopped-at";

    record Stop(Digest clusterId, long instance, long position) implements Encodable {
        static Stop decode(Source source) throws MalformedException {
            return new Stop(Digest.decode(source), source.getNatural(), source.getNatural());
        }

        @Override
        public void encode(Sink sink) {
            sink.put(clusterId).putLong(instance).putLong(position);
        }
    }

    private final @Nullable Path directory;
    private final Digest clusterId;
    private volatile @Nullable Stop lifted;
    private volatile long earlier;

    /** Without a directory, nothing is kept. */
    StopRecord(@Nullable Path directory, Digest clusterId) {
        this.directory = directory;
        this.clusterId = clusterId;
    }

    /** A damaged file is no evidence, and no reason not to start. */
    static @Nullable Stop read(Path directory, Digest clusterId) {
        Path file = directory.resolve(NAME);
        try {
            Stop stop = Files.exists(file) ? FILE.read(file, Stop::decode) : null;
            return stop != null && stop.clusterId.equals(clusterId) ? stop : null;
        } catch (SmallFile.UnknownFormatException e) {
            throw new ConfigurationException(file + " cannot be used: " + e.getMessage() + ".", e);
        } catch (IOException | MalformedException e) {
            LOG.warn("Ignoring {}: {}", file, e.getMessage());
            return null;
        }
    }

    /** Earlier runs may have given the results of instances up to {@code reached}. */
    void onStart(long reached) {
        earlier = reached;
        if (directory != null) {
            lifted = read(directory, clusterId);
            try {
                Synced.delete(directory.resolve(NAME));
            } catch (IOException e) {
                throw new ConfigurationException(directory.resolve(NAME) + " must be removed, and cannot be: " + e, e);
            }
        }
    }

    /** Execution has ended, having given no result of an instance above {@code executed}. */
    void onStop(@Nullable Throwable failure, long executed) {
        Stop stop = lifted;
        for (Throwable detail : failure == null ? new Throwable[0] : failure.getSuppressed()) {
            // A request that fails only on replay, say in a smaller heap, has run.
            if (detail instanceof FailedRequest request && request.instance() > earlier) {
                stop = new Stop(clusterId, request.instance(), request.position());
            }
        }
        if (directory != null && stop != null && stop.instance > executed) {
            try {
                FILE.write(directory.resolve(NAME), stop);
            } catch (IOException e) {
                LOG.warn(
                        "The position that stopped this replica cannot be recorded in {}: {}", directory, e.toString());
            }
        }
    }
}
