package io.quorate.kv;

import io.quorate.Client;
import io.quorate.ServiceException;
import io.quorate.kv.wire.KvRequest;
import io.quorate.testkit.SoloCluster;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One store behind real clients, with no threads and a clock that the test moves. */
final class KvTestStore {
    final SoloCluster<KeyValueStore> cluster = SoloCluster.of(KeyValueStore::new);
    final KeyValueAdministrator administrator = new KeyValueAdministrator(cluster::administer);

    KeyValueClient client(String name) {
        return new KeyValueClient(cluster.client(name));
    }

    /** A client of a cluster whose {@code request.max-bytes} is small, as far as its pages can tell. */
    KeyValueClient client(String name, int maxReplyBytes) {
        Client real = cluster.client(name);
        return new KeyValueClient((Client) Proxy.newProxyInstance(
                Client.class.getClassLoader(), new Class<?>[] {Client.class}, (proxy, method, arguments) -> {
                    // Small pages end within a revision.
                    if (method.getName().equals("submit")
                            && KvRequest.decode((byte[]) arguments[0]) instanceof KvRequest.Watch watch) {
                        arguments[0] = new KvRequest.Watch(watch.span(), watch.from(), maxReplyBytes / 4).encode();
                    }
                    try {
                        Object result = method.invoke(real, arguments);
                        if (method.getName().equals("query")
                                && isPaged(KvRequest.decode((byte[]) arguments[0]))
                                && ((byte[]) result).length > maxReplyBytes) {
                            throw new ServiceException("The result is too large.");
                        }
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    /** The changes that a watch has to tell now. */
    static List<Entry> drain(Watch watch) throws InterruptedException {
        List<Entry> changes = new ArrayList<>();
        for (var next = watch.poll(Duration.ZERO); next.isPresent(); next = watch.poll(Duration.ZERO)) {
            changes.add(next.get());
            if (changes.size() > 200_000) {
                throw new AssertionError("The watch repeats its changes without end.");
            }
        }
        return changes;
    }

    private static boolean isPaged(KvRequest request) {
        return request instanceof KvRequest.Scan || request instanceof KvRequest.Versions;
    }
}
