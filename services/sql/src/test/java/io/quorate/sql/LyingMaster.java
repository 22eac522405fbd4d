package io.quorate.sql;

import io.quorate.Command;
import io.quorate.DirectCall;
import io.quorate.Query;
import io.quorate.QuorateException;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Pager;
import io.quorate.jdbc.protocol.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** A replica that executes correctly, but while told to, tells each transaction that every number is a million. */
final class LyingMaster implements Service {
    private final SqlService honest = new SqlService();
    private final BooleanSupplier lying;
    private final AtomicInteger lies;

    LyingMaster(BooleanSupplier lying, AtomicInteger lies) {
        this.lying = lying;
        this.lies = lies;
    }

    @Override
    public void onDirectCall(DirectCall call) {
        honest.onDirectCall(new DirectCall() {
            @Override
            public byte[] payload() {
                return call.payload();
            }

            @Override
            public String caller() {
                return call.caller();
            }

            @Override
            public long connection() {
                return call.connection();
            }

            @Override
            public void reply(byte[] result) {
                call.reply(lying.getAsBoolean() ? twisted(Reply.decode(result)).encode() : result);
            }

            @Override
            public void fail(QuorateException failure) {
                call.fail(failure);
            }
        });
    }

    private Reply twisted(Reply reply) {
        if (!(reply instanceof Reply.Answer answer && answer.outcome() instanceof Outcome.Rows rows)) {
            return reply;
        }
        lies.incrementAndGet();
        Pager pager = new Pager(rows.columns(), Shelf.Place.NOWHERE);
        pager.add(Collections.nCopies(rows.columns().size(), 1_000_000L).toArray());
        return new Reply.Answer(0, pager.finish());
    }

    @Override
    public byte[] execute(Command command) {
        return honest.execute(command);
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        honest.onNewCluster(firstClient, step);
    }

    @Override
    public byte[] query(Query query) {
        return honest.query(query);
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        honest.snapshot(out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        honest.restore(in);
    }

    @Override
    public void onDisconnect(long connection) {
        honest.onDisconnect(connection);
    }

    @Override
    public void close() {
        honest.close();
    }
}
