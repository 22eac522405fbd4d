package io.quorate.benchmarks;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * A service that does no work, so that a load measures replication alone. It replies with as many zeros as a request
 * asks for. Its state is the count of commands, which gives an audit something to compare.
 */
public final class EchoService implements Service {
    private static final byte[] EMPTY = {};
    private static final int SNAPSHOT_VERSION = 1;
    private static final int MAX_BYTES = 256 << 20;

    /**
     * The first byte of a request that asks for a non-empty reply. The reply's size follows. A request for an empty
     * reply is all zeros.
     */
    private static final byte SIZED = 'E';

    private static final int SIZED_BYTES = 1 + Integer.BYTES;

    private long commands;

    /**
     * Makes a request of the given size that asks for a reply of the given size. A request for a non-empty reply has at
     * least five bytes.
     */
    public static byte[] request(int requestBytes, int replyBytes) {
        if (!isSize(requestBytes) || !isSize(replyBytes)) {
            throw new IllegalArgumentException("Requests and replies must have 0 to " + MAX_BYTES + " bytes.");
        }
        if (replyBytes == 0) {
            return new byte[requestBytes];
        }
        return ByteBuffer.allocate(Math.max(requestBytes, SIZED_BYTES))
                .put(SIZED)
                .putInt(replyBytes)
                .array();
    }

    @Override
    public byte[] execute(Command command) {
        byte[] reply = reply(command.payload());
        commands++;
        return reply;
    }

    @Override
    public byte[] query(Query query) {
        return reply(query.payload());
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        DataOutputStream data = new DataOutputStream(out);
        data.writeInt(SNAPSHOT_VERSION);
        data.writeLong(commands);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        DataInputStream data = new DataInputStream(in);
        if (data.readInt() != SNAPSHOT_VERSION) {
            throw new IOException("This is not an echo snapshot of format version " + SNAPSHOT_VERSION + ".");
        }
        commands = data.readLong();
    }

    @Override
    public boolean mayBackUp(String identity) {
        // Anyone may back it up, because the state is only a count.
        return true;
    }

    @Override
    public boolean executesEarly() {
        return true;
    }

    private static byte[] reply(byte[] request) {
        if (request.length == 0 || request[0] == 0) {
            return EMPTY;
        }
        int bytes = request[0] == SIZED && request.length >= SIZED_BYTES
                ? ByteBuffer.wrap(request).getInt(1)
                : -1;
        if (!isSize(bytes)) {
            throw new ServiceException("This cluster runs the echo service, and the request is not one of its own.");
        }
        return new byte[bytes];
    }

    private static boolean isSize(int bytes) {
        return bytes >= 0 && bytes <= MAX_BYTES;
    }
}
