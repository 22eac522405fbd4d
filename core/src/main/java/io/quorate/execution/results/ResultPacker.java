package io.quorate.execution.results;

import io.quorate.codec.ByteWriter;
import io.quorate.message.RequestResult;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Encodes a bundle's results into parts of about 256 KiB, and adds each part to the running digest of results. Every
 * replica must cut the parts at the same places, because a client compares the replicas' replies part by part.
 */
public final class ResultPacker {
    private static final int PART_BYTES = 256 * 1024;

    private final MessageDigest running;
    private ByteBuffer buffer = ByteBuffer.allocate(1024);
    private List<ResultPart> parts = new ArrayList<>();
    private int first;
    private int count;
    private long roomBytes;
    private long bytes;

    public ResultPacker(MessageDigest running) {
        this.running = running;
    }

    /** Starts a bundle. Results beyond this many bytes are still added to the digest, but are not kept. */
    public void begin(long mostBytes) {
        buffer.clear();
        parts = new ArrayList<>(1);
        first = 0;
        count = 0;
        roomBytes = mostBytes;
        bytes = 0;
    }

    /** The size of the bundle's results so far. */
    public long bytes() {
        return bytes;
    }

    public void add(RequestResult result) {
        count++;
        bytes += RequestResult.HEADER_BYTES + result.bytes().length;
        int total = buffer.position() + RequestResult.HEADER_BYTES + result.bytes().length;
        if (total >= PART_BYTES) {
            ByteBuffer part = ByteBuffer.allocate(total).put(buffer.flip());
            result.encode(ByteWriter.into(part));
            cut(part.array());
            return;
        }
        if (total > buffer.capacity()) {
            buffer = ByteBuffer.allocate(2 * total).put(buffer.flip());
        }
        result.encode(ByteWriter.into(buffer));
    }

    public List<ResultPart> end() {
        if (count == 0 || first < count) {
            cut(Arrays.copyOf(buffer.array(), buffer.position()));
        }
        return parts;
    }

    private void cut(byte[] encoded) {
        ResultPart part = new ResultPart(first, encoded);
        running.update(part.brief().toBytes());
        if (roomBytes >= 0) {
            roomBytes -= encoded.length;
            parts.add(roomBytes >= 0 ? part : ResultPart.dropped(first));
        }
        buffer.clear();
        first = count;
    }
}
