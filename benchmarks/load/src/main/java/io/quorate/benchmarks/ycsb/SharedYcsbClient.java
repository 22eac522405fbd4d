package io.quorate.benchmarks.ycsb;

import io.quorate.Client;
import io.quorate.kv.KeyValueClient;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The one client of a YCSB run. YCSB makes a binding for each thread, and sharing lets their calls share bundles. */
final class SharedYcsbClient {
    private @Nullable Client client;
    private int users;

    synchronized KeyValueClient acquire(Path directory, Duration timeout) {
        if (client == null) {
            client = Client.builder().directory(directory).timeout(timeout).connect();
        }
        users++;
        return new KeyValueClient(client);
    }

    synchronized void release() {
        if (--users == 0 && client != null) {
            client.close();
            client = null;
        }
    }
}
