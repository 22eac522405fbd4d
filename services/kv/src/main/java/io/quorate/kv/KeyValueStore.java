package io.quorate.kv;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.kv.state.Snapshots;
import io.quorate.kv.state.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * The replicas' side of the store: byte strings in memory, sorted by their keys' unsigned bytes. Give each replica one
 * of its own, and call it through a {@link KeyValueClient}. Not thread-safe.
 */
public final class KeyValueStore implements Service {
    private Store store = new Store();

    /** Makes an empty store. */
    public KeyValueStore() {}

    @Override
    public byte[] execute(Command command) {
        return store.execute(command);
    }

    @Override
    public byte[] query(Query query) {
        return store.query(query);
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        store.onNewCluster(firstClient);
    }

    @Override
    public void onRestoredCluster(Step step) {
        store.onRestoredCluster(step);
    }

    @Override
    public void onTimer(long timer, Step step) {
        store.onTimer(timer, step);
    }

    @Override
    public void onAbandoned(long ticket, Step step) {
        store.onAbandoned(ticket, step);
    }

    @Override
    public boolean mayBackUp(String caller) {
        return store.mayReadEverything(caller);
    }

    @Override
    public long memoryUsed() {
        return store.memoryUsed();
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        Snapshots.write(store, out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        // Drop the old state first, so that the heap never has to hold both.
        store = new Store();
        store = Snapshots.read(in);
    }

    @Override
    public boolean executesEarly() {
        return true;
    }
}
