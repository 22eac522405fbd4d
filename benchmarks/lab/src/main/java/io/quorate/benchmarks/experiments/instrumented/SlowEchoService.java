package io.quorate.benchmarks.experiments.instrumented;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.benchmarks.EchoService;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;

/**
 * The echo service, slowed down to take 5 ms for each batch. A request that is not empty belongs to the warm-up, and
 * switches all delays off until the next empty one.
 */
public final class SlowEchoService implements Service {
    private final EchoService echo = new EchoService();
    private Instant batchTime = Instant.MIN;

    @Override
    public byte[] execute(Command command) {
        InjectedDelay.active = command.payload().length == 0;
        // A new time means a new batch. Commands of one batch have the same time, and the slow disk keeps two batches
        // from having it.
        if (!command.time().equals(batchTime)) {
            batchTime = command.time();
            InjectedDelay.stretch(() -> {});
        }
        return echo.execute(command);
    }

    @Override
    public byte[] query(Query query) {
        return echo.query(query);
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        echo.snapshot(out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        echo.restore(in);
    }

    @Override
    public boolean executesEarly() {
        return !InjectedDelay.SERIAL;
    }
}
