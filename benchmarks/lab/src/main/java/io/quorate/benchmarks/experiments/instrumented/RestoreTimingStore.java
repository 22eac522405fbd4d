package io.quorate.benchmarks.experiments.instrumented;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ReplicaLogText;
import io.quorate.kv.KeyValueStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** The key-value store, which also writes to the replica's log how long each restore takes. */
public final class RestoreTimingStore implements Service {

    private final KeyValueStore store = new KeyValueStore();

    @Override
    public byte[] execute(Command command) {
        return store.execute(command);
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        store.onNewCluster(firstClient, step);
    }

    @Override
    public byte[] query(Query query) {
        return store.query(query);
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        store.snapshot(out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        long startMillis = ExperimentClock.millis();
        store.restore(in);
        System.err.println(ReplicaLogText.RESTORED + (ExperimentClock.millis() - startMillis) + " ms");
    }

    @Override
    public boolean executesEarly() {
        return store.executesEarly();
    }
}
