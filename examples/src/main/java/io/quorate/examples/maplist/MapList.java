package io.quorate.examples.maplist;

import io.quorate.Client;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The client's side: an ordinary map, whose single calls are atomic. The lists that it returns are copies. */
public final class MapList extends AbstractMap<String, List<String>> {
    private final Client client;

    public MapList(Client client) {
        this.client = client;
    }

    /** Appends to a key's list, and returns its new length. */
    public int putEntry(String key, String value) {
        return Integer.parseInt(order(List.of("putEntry", key, value)).get(0));
    }

    @Override
    public @Nullable List<String> put(String key, List<String> values) {
        return valuesIn(
                order(Stream.concat(Stream.of("put", key), values.stream()).toList()));
    }

    @Override
    public @Nullable List<String> remove(Object key) {
        return key instanceof String text ? valuesIn(order(List.of("remove", text))) : null;
    }

    @Override
    public @Nullable List<String> get(Object key) {
        return key instanceof String text ? valuesIn(ask("get", text)) : null;
    }

    @Override
    public boolean containsKey(Object key) {
        return key instanceof String text && ask("containsKey", text).get(0).equals("1");
    }

    @Override
    public int size() {
        return Integer.parseInt(ask("size").get(0));
    }

    /** A copy that cannot be changed, read one key after another. */
    @Override
    public Set<Map.Entry<String, List<String>>> entrySet() {
        Map<String, List<String>> copy = new TreeMap<>();
        ask("keys").forEach(key -> copy.computeIfAbsent(key, this::get));
        return Collections.unmodifiableMap(copy).entrySet();
    }

    private List<String> order(List<String> request) {
        return StringLists.decode(client.invoke(StringLists.encode(request)));
    }

    private List<String> ask(String... request) {
        return StringLists.decode(client.query(StringLists.encode(List.of(request))));
    }

    private static @Nullable List<String> valuesIn(List<String> found) {
        return found.isEmpty() ? null : List.copyOf(found.subList(1, found.size()));
    }
}
