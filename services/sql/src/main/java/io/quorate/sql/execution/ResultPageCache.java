package io.quorate.sql.execution;

import io.quorate.jdbc.protocol.ResultDigest;
import io.quorate.jdbc.protocol.ResultPage;
import io.quorate.jdbc.protocol.SqlProtocolLimits;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the pages of recent large results until the driver fetches them. Thread-safe.
 *
 * <p>A reply holds only a result's first page and the digests of the others. Those pages go into a temporary file that
 * is used as a ring buffer, so they take no heap. They are not replicated state and may be lost at any time: the driver
 * then asks another replica, or has the statement run again. A page is given only to the caller whose statement made
 * it.
 */
public final class ResultPageCache implements AutoCloseable {
    /** Receives the pages of one caller's results, apart from each result's first page. */
    public interface PageSink extends BiConsumer<ResultDigest, ResultPage> {
        PageSink NOWHERE = (digest, page) -> {};
    }

    private static final long CAPACITY_BYTES = 1L << 30;

    /**
     * The index takes about 256 bytes of heap for each page. It may use a 128th of the heap, but always has room for
     * the largest single result.
     */
    private static final long MAX_PAGES = Math.max(
            SqlProtocolLimits.PAGES, Math.min(65_536, Runtime.getRuntime().maxMemory() / 128 / 256));

    private static final Logger LOG = LoggerFactory.getLogger(ResultPageCache.class);

    private record Key(String caller, ResultDigest page) {}

    /**
     * Where a page is. The start counts all bytes ever written and does not wrap around, so it also shows when the page
     * has been overwritten.
     */
    private record Slot(long start, int length) {}

    private final Map<Key, Slot> slots = new LinkedHashMap<>();
    private @Nullable FileChannel file;
    private long end;

    public PageSink of(String caller) {
        return (digest, page) -> put(new Key(caller, digest), page.bytes());
    }

    public synchronized Optional<ResultPage> find(String caller, ResultDigest digest) {
        Slot slot = slots.get(new Key(caller, digest));
        if (slot == null) {
            return Optional.empty();
        }
        ByteBuffer bytes = ByteBuffer.allocate(slot.length());
        try {
            while (bytes.hasRemaining()) {
                if (file().read(bytes, slot.start() % CAPACITY_BYTES + bytes.position()) < 0) {
                    throw new EOFException();
                }
            }
            return Optional.of(new ResultPage(bytes.array()));
        } catch (IOException e) {
            fail(e);
            return Optional.empty();
        }
    }

    @Override
    public synchronized void close() {
        slots.clear();
        end = 0;
        try (FileChannel closing = file) {
            file = null;
        } catch (IOException e) {
            LOG.debug("The file of result pages did not close", e);
        }
    }

    private synchronized void put(Key key, byte[] page) {
        Slot known = slots.get(key);
        if (known != null && end - known.start() < CAPACITY_BYTES / 4) {
            return;
        }
        long room = CAPACITY_BYTES - end % CAPACITY_BYTES;
        long start = page.length <= room ? end : end + room;
        end = start + page.length;
        slots.remove(key);
        for (Iterator<Slot> oldest = slots.values().iterator();
                oldest.hasNext() && (end - oldest.next().start() > CAPACITY_BYTES || slots.size() >= MAX_PAGES); ) {
            oldest.remove();
        }
        try {
            for (ByteBuffer bytes = ByteBuffer.wrap(page); bytes.hasRemaining(); ) {
                file().write(bytes, start % CAPACITY_BYTES + bytes.position());
            }
            slots.put(key, new Slot(start, page.length));
        } catch (IOException e) {
            fail(e);
        }
    }

    private FileChannel file() throws IOException {
        if (file == null) {
            // Only this process's user may read the file, and on Unix it is unlinked as soon as it is open.
            file = FileChannel.open(
                    Files.createTempFile("quorate-sql-", ".pages"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        return file;
    }

    private void fail(IOException e) {
        LOG.warn("This replica cannot keep the pages of large results in java.io.tmpdir: {}", e.toString());
        close();
    }
}
