package io.quorate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;

/** A service that counts its commands. A command's first byte can select some further behaviour. */
final class Tally implements Service {
    static final byte[] ADD = {};
    static final byte ECHO = 'e';
    static final byte WHO = 'w';
    static final byte SLOW = 's';
    static final long SLOW_MILLIS = 1500;

    private long count;

    static long number(byte[] result) {
        return ByteBuffer.wrap(result).getLong();
    }

    static long add(Client client) {
        return number(client.invoke(ADD));
    }

    static long read(Client client) {
        return number(client.query(ADD));
    }

    @Override
    public byte[] execute(Command command) {
        count++;
        byte[] payload = command.payload();
        int kind = payload.length == 0 ? 0 : payload[0];
        if (kind == SLOW) {
            long end = System.nanoTime() + SLOW_MILLIS * 1_000_000;
            while (System.nanoTime() - end < 0) {
                LockSupport.parkNanos(end - System.nanoTime());
            }
        }
        return switch (kind) {
            case ECHO -> payload;
            case WHO -> command.caller().getBytes(UTF_8);
            default -> counted();
        };
    }

    @Override
    public byte[] query(Query query) {
        return counted();
    }

    @Override
    public boolean mayBackUp(String caller) {
        return true;
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        out.write(counted());
    }

    @Override
    public void restore(InputStream in) throws IOException {
        count = new DataInputStream(in).readLong();
    }

    private byte[] counted() {
        return ByteBuffer.allocate(Long.BYTES).putLong(count).array();
    }
}
