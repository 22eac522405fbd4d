package io.quorate.examples.maplist;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The service that the replicas run for a {@link MapList}. A request is a list of strings: the name of a method, then a
 * key if it takes one, then any values.
 */
public final class MapListService implements Service {
    /** Sorted, so that equal states give equal snapshots. */
    private final Map<String, List<String>> lists = new TreeMap<>();

    @Override
    public byte[] execute(Command command) {
        List<String> request = StringLists.decode(command.payload());
        String key = request.get(1);
        List<String> values = request.subList(2, request.size());
        return switch (request.get(0)) {
            case "put" -> found(key, lists.put(key, new ArrayList<>(values)));
            case "remove" -> found(key, lists.remove(key));
            case "putEntry" -> {
                List<String> list = lists.computeIfAbsent(key, absent -> new ArrayList<>());
                list.addAll(values);
                yield number(list.size());
            }
            default -> throw new ServiceException("There is no such command");
        };
    }

    @Override
    public byte[] query(Query query) {
        List<String> request = StringLists.decode(query.payload());
        return switch (request.get(0)) {
            case "size" -> number(lists.size());
            case "keys" -> StringLists.encode(List.copyOf(lists.keySet()));
            case "containsKey" -> number(lists.containsKey(request.get(1)) ? 1 : 0);
            case "get" -> found(request.get(1), lists.get(request.get(1)));
            default -> throw new ServiceException("There is no such query");
        };
    }

    /**
     * Encodes the key followed by its values, or an empty list if the key is missing. The key tells a key with no
     * values apart from a missing one.
     */
    private static byte[] found(String key, @Nullable List<String> values) {
        return StringLists.encode(values == null ? List.of() : entry(key, values));
    }

    private static List<String> entry(String key, List<String> values) {
        return Stream.concat(Stream.of(key), values.stream()).toList();
    }

    private static byte[] number(int value) {
        return StringLists.encode(List.of(Integer.toString(value)));
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        DataOutputStream data = new DataOutputStream(out);
        for (Map.Entry<String, List<String>> list : lists.entrySet()) {
            StringLists.write(data, entry(list.getKey(), list.getValue()));
        }
        StringLists.write(data, List.of());
    }

    @Override
    public void restore(InputStream in) throws IOException {
        lists.clear();
        DataInputStream data = new DataInputStream(in);
        for (List<String> entry = StringLists.read(data); !entry.isEmpty(); entry = StringLists.read(data)) {
            lists.put(entry.get(0), new ArrayList<>(entry.subList(1, entry.size())));
        }
    }

    @Override
    public boolean executesEarly() {
        return true;
    }
}
