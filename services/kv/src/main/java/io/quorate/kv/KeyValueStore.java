package io.quorate.kv;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.kv.state.KvSnapshotFormat;
import io.quorate.kv.state.KvStateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * The replicas' side of the store: byte strings in memory, sorted by their keys' unsigned bytes. Give each replica one
 * of its own, and call it through a {@link KeyValueClient}. Not thread-safe.
 */
public final class KeyValueStore implements Service {
    private KvStateMachine state = new KvStateMachine();

    /** Makes an empty store. */
    public KeyValueStore() {}

    @Override
    public byte[] execute(Command command) {
        return state.execute(command);
    }

    @Override
    public byte[] query(Query query) {
        return state.query(query);
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        state.onNewCluster(firstClient);
    }

    @Override
    public void onRestoredCluster(Step step) {
        state.onRestoredCluster(step);
    }

    @Override
    public void onTimer(long timer, Step step) {
        state.onTimer(timer, step);
    }

    @Override
    public void onAbandoned(long ticket, Step step) {
        state.onAbandoned(ticket, step);
    }

    @Override
    public boolean mayBackUp(String caller) {
        return state.mayReadEverything(caller);
    }

    @Override
    public long memoryUsed() {
        return state.memoryUsed();
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        KvSnapshotFormat.write(state, out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        // Drop the old state first, so that the heap never has to hold both.
        state = new KvStateMachine();
        state = KvSnapshotFormat.read(in);
    }

    @Override
    public boolean executesEarly() {
        return true;
    }
}
