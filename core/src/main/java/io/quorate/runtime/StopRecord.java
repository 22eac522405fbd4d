package io.quorate.runtime;

import io.quorate.ConfigurationException;
import io.quorate.atomic.Synced;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.execution.FailedRequest;
import io.quorate.node.FirstAttempt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the file that says how far a stopped replica had answered, and which request stopped it if one did. It is
 * evidence that the replica never gave certain results, so it is taken away for as long as the replica runs: a crash
 * loses the evidence rather than falsifies it.
 */
final class StopRecord {
    private static final Logger LOG = LoggerFactory.getLogger(StopRecord.class);
    private static final SmallFile FILE = new SmallFile(0x51535450, 2); // "QSTP"
    private static final SmallFile FIRST_FORMAT = new SmallFile(FILE.mark(), 1);
    private static final String NAME = "stopped-at";

    /** A request that the service failed on. */
    record Request(long instance, long position, boolean query) implements Encodable {
        static Request decode(Source source) throws MalformedException {
            return new Request(source.getNatural(), source.getNatural(), source.getBoolean());
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(instance).putLong(position).putBoolean(query);
        }
    }

    /** In none of its runs has the replica given a result of an instance above {@code answered}. */
    record Stop(Digest clusterId, long answered, @Nullable Request request) implements Encodable {
        static Stop decode(Source source) throws MalformedException {
            return new Stop(Digest.decode(source), source.getNatural(), source.getOptional(Request::decode));
        }

        /** Format 1 was written only for a request that the replica had never got past. */
        static Stop decodeFirstFormat(Source source) throws MalformedException {
            Digest clusterId = Digest.decode(source);
            Request request = new Request(source.getNatural(), source.getNatural(), false);
            return new Stop(clusterId, Math.max(0, request.instance() - 1), request);
        }

        @Override
        public void encode(Sink sink) {
            sink.put(clusterId).putLong(answered).putOptional(request);
        }
    }

    private final @Nullable Path directory;
    private final Digest clusterId;

    /** What is known of the earlier runs. Absent until the start has got as far as the storage. */
    private volatile @Nullable Stop earlier;

    /** Without a directory, nothing is kept. */
    StopRecord(@Nullable Path directory, Digest clusterId) {
        this.directory = directory;
        this.clusterId = clusterId;
    }

    /** A damaged file is no evidence, and no reason not to start. */
    static @Nullable Stop read(Path directory, Digest clusterId) {
        Path file = directory.resolve(NAME);
        try {
            Stop stop = Files.exists(file) ? readEitherFormat(file) : null;
            return stop != null && stop.clusterId.equals(clusterId) ? stop : null;
        } catch (SmallFile.UnknownFormatException e) {
            throw new ConfigurationException(file + " cannot be used: " + e.getMessage() + ".", e);
        } catch (IOException | MalformedException e) {
            LOG.warn("Ignoring {}: {}", file, e.getMessage());
            return null;
        }
    }

    private static Stop readEitherFormat(Path file) throws IOException, MalformedException {
        try {
            return FIRST_FORMAT.read(file, Stop::decodeFirstFormat);
        } catch (SmallFile.UnknownFormatException e) {
            return FILE.read(file, Stop::decode);
        }
    }

    /** Going by the log alone, earlier runs may have given the results of instances up to {@code reached}. */
    void onStart(long reached) {
        Stop stop = null;
        if (directory != null) {
            stop = read(directory, clusterId);
            try {
                Synced.delete(directory.resolve(NAME));
            } catch (IOException e) {
                throw new ConfigurationException(directory.resolve(NAME) + " must be removed, and cannot be: " + e, e);
            }
        }
        earlier = stop == null
                ? new Stop(clusterId, reached, null)
                : new Stop(clusterId, Math.min(reached, stop.answered), stop.request);
    }

    /** Execution has ended, and this run has given no result of an instance above {@code executed}. */
    void onStop(@Nullable Throwable failure, long executed) {
        Stop before = earlier;
        if (before == null) {
            return;
        }
        long answered = Math.max(before.answered, executed);
        Request failed = null;
        for (Throwable detail : failure == null ? new Throwable[0] : failure.getSuppressed()) {
            if (detail instanceof FailedRequest request) {
                failed = new Request(request.instance(), request.position(), request.isQuery());
            } else if (detail instanceof FirstAttempt && failed != null) {
                answered = Math.max(executed, Math.min(answered, failed.instance - 1));
            }
        }
        Request request = failed == null ? before.request : failed;
        boolean recorded =
                write(new Stop(clusterId, answered, request != null && request.instance > executed ? request : null));
        if (failure != null) {
            StopAdvice.of(failure, failed, answered, recorded).ifPresent(advice -> {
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
