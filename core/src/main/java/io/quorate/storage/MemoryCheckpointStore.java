package io.quorate.storage;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** Keeps checkpoints on the heap. They are held in blocks, so that one may be larger than the largest array. */
final class MemoryCheckpointStore implements CheckpointStore {
    private static final int BLOCK_BYTES = 256 * 1024;

    private record Stored(Checkpoint checkpoint, List<byte[]> blocks) {}

    private final NavigableMap<Long, Stored> stored = new ConcurrentSkipListMap<>(Comparator.reverseOrder());

    @Override
    public List<Checkpoint> list() {
        return stored.values().stream().map(Stored::checkpoint).toList();
    }

    @Override
    public Draft create() {
        return new Blocks();
    }

    @Override
    public InputStream read(Checkpoint checkpoint, long offset) throws IOException {
        Stored found = find(checkpoint);
        if (found == null) {
            throw new IOException("The checkpoint of instance " + checkpoint.instance() + " is gone");
        }
        return join(found.blocks(), offset);
    }

    @Override
    public void discard(Checkpoint checkpoint) {
        Stored found = find(checkpoint);
        if (found != null) {
            stored.remove(checkpoint.instance(), found);
        }
    }

    private @Nullable Stored find(Checkpoint checkpoint) {
        Stored found = stored.get(checkpoint.instance());
        return found != null && found.checkpoint().digest().equals(checkpoint.digest()) ? found : null;
    }

    private static InputStream join(List<byte[]> blocks, long offset) throws IOException {
        InputStream in = new SequenceInputStream(Collections.enumeration(blocks.stream()
                .skip(offset / BLOCK_BYTES)
                .map(ByteArrayInputStream::new)
                .toList()));
        in.skipNBytes(offset % BLOCK_BYTES);
        return in;
    }

    private final class Blocks extends OutputStream implements Draft {
        private final List<byte[]> full = new ArrayList<>();
        private final ByteArrayOutputStream last = new ByteArrayOutputStream();

        @Override
        public OutputStream out() {
            return this;
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            for (int done = 0; done < length; ) {
                int part = Math.min(length - done, BLOCK_BYTES - last.size());
                last.write(bytes, offset + done, part);
                done += part;
                if (last.size() == BLOCK_BYTES) {
                    full.add(last.toByteArray());
                    last.reset();
                }
            }
        }

        @Override
        public InputStream read(long offset) throws IOException {
            return join(blocks(), offset);
        }

        @Override
        public void publish(Checkpoint checkpoint) {
            stored.put(checkpoint.instance(), new Stored(checkpoint, blocks()));
        }

        private List<byte[]> blocks() {
            List<byte[]> all = new ArrayList<>(full);
            all.add(last.toByteArray());
            return all;
        }
    }
}
