package io.quorate.benchmarks.experiments;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.benchmarks.EchoService;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;

/** The echo service, waiting 5 ms in each batch. Requests that are not empty warm it up, and switch all delays off. */
public final class SlowService implements Service {
    private final EchoService echo = new EchoService();
    private Instant batchTime = Instant.MIN;

    @Override
    public byte[] execute(Command command) {
        Delay.active = command.payload().length == 0;
        // Commands of one batch share their time, and the slow disk keeps two batches from doing so.
        if (!command.time().equals(batchTime)) {
            batchTime = command.time();
            Delay.stretch(() -> {});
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
        return !Delay.SERIAL;
    }
}
