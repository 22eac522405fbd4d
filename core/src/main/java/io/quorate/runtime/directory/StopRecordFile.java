package io.quorate.runtime.directory;

import io.quorate.ConfigurationException;
import io.quorate.atomicfiles.SyncedFiles;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.execution.service.FailedRequest;
import io.quorate.node.NeverAnsweredMarker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manages the file {@code stopped-at}, which says up to which instance a stopped replica may have sent results, and
 * which request stopped it, if one did. {@code SkipSafetyCheck} relies on it as evidence that later results were never
 * sent.
 *
 * <p>The file is deleted when the replica starts, and written again when it stops. A crash therefore leaves no
 * evidence, where otherwise it would leave false evidence.
 */
public final class StopRecordFile {
    private static final Logger LOG = LoggerFactory.getLogger(StopRecordFile.class);
    private static final SmallFileFormat FILE = new SmallFileFormat(0x51535450, 2); // "QSTP"
    private static final SmallFileFormat FIRST_FORMAT = new SmallFileFormat(FILE.mark(), 1);
    private static final String NAME = "stopped-at";

    /** A request that the service failed on. */
    public record Request(long instance, long position, boolean query) implements Encodable {
        static Request decode(ByteReader reader) throws MalformedException {
            return new Request(reader.getNatural(), reader.getNatural(), reader.getBoolean());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(instance).putLong(position).putBoolean(query);
        }
    }

    /** The file's content. In none of its runs has the replica sent a result of an instance above {@code answered}. */
    public record Stop(
            Digest clusterId, long answered, @Nullable Request request) implements Encodable {
        static Stop decode(ByteReader reader) throws MalformedException {
            return new Stop(Digest.decode(reader), reader.getNatural(), reader.getOptional(Request::decode));
        }

        /**
         * Reads format 1, which was written only when a request had stopped the replica at its first attempt to execute
         * it.
         */
        static Stop decodeFirstFormat(ByteReader reader) throws MalformedException {
            Digest clusterId = Digest.decode(reader);
            Request request = new Request(reader.getNatural(), reader.getNatural(), false);
            return new Stop(clusterId, Math.max(0, request.instance() - 1), request);
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(clusterId).putLong(answered).putOptional(request);
        }
    }

    private final @Nullable Path directory;
    private final Digest clusterId;

    /** What is known about the earlier runs. It is null until the start has opened the storage. */
    private volatile @Nullable Stop earlier;

    /** If the directory is null, no file is kept. */
    public StopRecordFile(@Nullable Path directory, Digest clusterId) {
        this.directory = directory;
        this.clusterId = clusterId;
    }

    /**
     * Returns null if the file is missing, damaged or another cluster's. Such a file proves nothing, but is no reason
     * to refuse to start.
     */
    public static @Nullable Stop read(Path directory, Digest clusterId) {
        Path file = directory.resolve(NAME);
        try {
            Stop stop = Files.exists(file) ? readEitherFormat(file) : null;
            return stop != null && stop.clusterId.equals(clusterId) ? stop : null;
        } catch (SmallFileFormat.UnknownFormatException e) {
            throw new ConfigurationException(file + " cannot be used: " + e.getMessage() + ".", e);
        } catch (IOException | MalformedException e) {
            LOG.warn("Ignoring {}: {}", file, e.getMessage());
            return null;
        }
    }

    private static Stop readEitherFormat(Path file) throws IOException, MalformedException {
        try {
            return FIRST_FORMAT.read(file, Stop::decodeFirstFormat);
        } catch (SmallFileFormat.UnknownFormatException e) {
            return FILE.read(file, Stop::decode);
        }
    }

    /**
     * Reads the file and deletes it. {@code reached} is the last instance whose results, according to the log, earlier
     * runs may have sent.
     */
    public void onStart(long reached) {
        Stop stop = null;
        if (directory != null) {
            stop = read(directory, clusterId);
            try {
                SyncedFiles.delete(directory.resolve(NAME));
            } catch (IOException e) {
                throw new ConfigurationException(directory.resolve(NAME) + " must be removed, and cannot be: " + e, e);
            }
        }
        earlier = stop == null
                ? new Stop(clusterId, reached, null)
                : new Stop(clusterId, Math.min(reached, stop.answered), stop.request);
    }

    /**
     * Writes the file, and logs advice about any failure. Execution must have ended, and this run must have sent no
     * result of an instance above {@code executed}.
     */
    public void onStop(@Nullable Throwable failure, long executed) {
        Stop before = earlier;
        if (before == null) {
            return;
        }
        long answered = Math.max(before.answered, executed);
        Request failed = null;
        for (Throwable detail : failure == null ? new Throwable[0] : failure.getSuppressed()) {
            if (detail instanceof FailedRequest request) {
                failed = new Request(request.instance(), request.position(), request.isQuery());
            } else if (detail instanceof NeverAnsweredMarker && failed != null) {
                answered = Math.max(executed, Math.min(answered, failed.instance - 1));
            }
        }
        Request request = failed == null ? before.request : failed;
        boolean recorded =
                write(new Stop(clusterId, answered, request != null && request.instance > executed ? request : null));
        if (failure != null) {
            StopFailureAdvice.of(failure, failed, answered, recorded).ifPresent(advice -> {
                LOG.error("{}", advice);
                // Whoever reports the failure to an operator can then repeat the advice.
                failure.addSuppressed(new ConfigurationException(advice));
            });
        }
    }

    private boolean write(Stop stop) {
        if (directory == null || !Files.isWritable(directory)) {
            return false;
        }
        try {
            FILE.write(directory.resolve(NAME), stop);
            return true;
        } catch (IOException e) {
            LOG.warn("Where this replica stopped cannot be recorded in {}: {}", directory, e.toString());
            return false;
        }
    }
}
