package io.quorate.execution;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.QuorateException;
import io.quorate.crypto.Digest;
import io.quorate.ledger.Ledger;
import java.time.Instant;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** One request, as the service sees it. */
final class Invocation implements Command, Query {
    private final byte[] payload;
    private final String caller;
    final long instance;
    private final long position;
    private final long agreedMillis;
    private final Digest batch;
    private @Nullable Random random;

    Invocation(byte[] payload, String caller, long position, Ledger ledger) {
        this.payload = payload;
        this.caller = caller;
        this.instance = ledger.instance();
        this.position = position;
        this.agreedMillis = ledger.agreedMillis();
        this.batch = ledger.head();
    }

    @Override
    public byte[] payload() {
        return payload;
    }

    @Override
    public String caller() {
        return caller;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public Instant time() {
        return Instant.ofEpochMilli(agreedMillis);
    }

    @Override
    public Random random() {
        if (random == null) {
            random = new AgreedRandom(batch, position);
        }
        return random;
    }

    @Override
    public boolean byAdministrator() {
        throw new UnsupportedOperationException();
    }

    @Override
    public long session() {
        throw new UnsupportedOperationException();
    }

    @Override
    public long park() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setTimer(long timer, Instant due) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void cancelTimer(long timer) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean reply(long ticket, byte[] result) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void fail(long ticket, QuorateException failure) {
        throw new UnsupportedOperationException();
    }
}
