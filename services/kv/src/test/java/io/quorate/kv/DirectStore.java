package io.quorate.kv;

import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Query;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.function.BiFunction;

/** One store, called with no cluster in between, under a limit like {@code request.max-bytes}. */
final class DirectStore {
    final KeyValueStore store = new KeyValueStore();
    final KeyValueClient client;
    int largestReplyBytes;

    DirectStore(int maxBytes) {
        client = new KeyValueClient(stub(Client.class, (method, arguments) -> {
            byte[] request = (byte[]) arguments[0];
            if (request.length > maxBytes) {
                throw new RefusedException("request too large");
            }
            byte[] reply = method.equals("invoke") ? execute(request) : query(request);
            if (reply.length > maxBytes) {
                throw new ServiceException("reply too large");
            }
            largestReplyBytes = Math.max(largestReplyBytes, reply.length);
            return reply;
        }));
    }

    DirectStore() {
        this(16 << 20);
    }

    byte[] execute(byte[] payload) {
        return store.execute(stub(Command.class, (method, arguments) -> payload));
    }

    byte[] query(byte[] payload) {
        return store.query(stub(Query.class, (method, arguments) -> payload));
    }

    byte[] snapshot() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        store.snapshot(out);
        return out.toByteArray();
    }

    void restore(byte[] snapshot) throws IOException {
        store.restore(new ByteArrayInputStream(snapshot));
    }

    private static <T> T stub(Class<T> type, BiFunction<String, Object[], Object> answer) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> answer.apply(method.getName(), arguments)));
    }
}
