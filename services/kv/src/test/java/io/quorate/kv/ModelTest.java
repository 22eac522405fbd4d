package io.quorate.kv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ServiceException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random operations give what a sorted map gives. Latin-1 strings sort as their unsigned bytes do. */
class ModelTest {
    private static final String ALPHABET = "\0a\u007f\u0080\u00ff";

    @Property(seed = "20261225", tries = 60)
    void behavesAsASortedMap(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        TreeMap<String, Object> model = new TreeMap<>();
        DirectStore direct = new DirectStore(256 << random.nextInt(6));
        for (int step = 0; step < 400; step++) {
            String key = text(random, 1);
            KeyValueClient client = direct.client;
            Object old = model.get(key);
            switch (random.nextInt(9)) {
                case 0 -> {
                    List<Entry> entries = new ArrayList<>();
                    for (int i = random.nextInt(5); i > 0; i--) {
                        String each = text(random, 1);
                        model.put(each, text(random, 0));
                        entries.add(new Entry(bytes(each), bytes(model.get(each))));
                    }
                    client.putAll(entries);
                }
                case 1 -> {
                    model.put(key, Map.of("f" + random.nextInt(4), text(random, 0)));
                    client.put(bytes(key), bytes(model.get(key)));
                }
                case 2 -> assertThat(client.delete(bytes(key))).isEqualTo(model.remove(key) != null);
                case 3 -> add(client, model, key, random.nextInt());
                case 4 -> update(client, model, key, "f" + random.nextInt(4), text(random, 0));
                case 5, 6 -> assertThat(client.get(bytes(key)).orElse(null)).isEqualTo(old == null ? null : bytes(old));
                case 7 -> {
                    String prefix = text(random, 0);
                    String from = text(random, 0);
                    int limit = random.nextInt(40);
                    assertThat(client.scan(bytes(prefix), bytes(from), limit))
                            .containsExactlyElementsOf(entries(model.tailMap(from), prefix, limit));
                }
                default -> {
                    byte[] snapshot = direct.snapshot();
                    client.put("dropped by the restore", "");
                    direct.restore(snapshot);
                }
            }
        }
        List<Entry> expected = entries(model, "", Long.MAX_VALUE);
        assertThat(direct.client.scan(new byte[0])).containsExactlyElementsOf(expected);

        DirectStore otherHistory = new DirectStore();
        List<Entry> shuffled = new ArrayList<>(expected);
        Collections.shuffle(shuffled, random);
        otherHistory.client.putAll(shuffled);
        assertThat(otherHistory.snapshot()).isEqualTo(direct.snapshot());
    }

    private static void add(KeyValueClient client, Map<String, Object> model, String key, long amount) {
        if (model.getOrDefault(key, 0L) instanceof Long old) {
            model.put(key, old + amount);
            assertThat(client.add(bytes(key), amount)).isEqualTo(old + amount);
        } else {
            assertThatThrownBy(() -> client.add(bytes(key), amount)).isInstanceOf(ServiceException.class);
        }
    }

    private static void update(KeyValueClient client, Map<String, Object> model, String key, String name, String to) {
        Map<String, byte[]> change = Map.of(name, bytes(to));
        if (model.get(key) instanceof Map<?, ?> old) {
            Map<Object, Object> merged = new HashMap<>(old);
            merged.put(name, to);
            model.put(key, merged);
            assertThat(client.update(bytes(key), change)).isTrue();
        } else if (model.containsKey(key)) {
            assertThatThrownBy(() -> client.update(bytes(key), change)).isInstanceOf(ServiceException.class);
        } else {
            assertThat(client.update(bytes(key), change)).isFalse();
        }
    }

    private static List<Entry> entries(Map<String, Object> model, String prefix, long limit) {
        return model.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(prefix))
                .limit(limit)
                .map(entry -> new Entry(bytes(entry.getKey()), bytes(entry.getValue())))
                .toList();
    }

    private static byte[] bytes(Object value) {
        if (value instanceof Map<?, ?> fields) {
            Map<String, byte[]> encoded = new HashMap<>();
            fields.forEach((name, field) -> encoded.put((String) name, bytes(field)));
            return Records.encode(encoded);
        }
        return value.toString().getBytes(ISO_8859_1);
    }

    private static String text(Random random, int minLength) {
        StringBuilder text = new StringBuilder();
        for (int i = minLength + random.nextInt(3); i > 0; i--) {
            text.append(ALPHABET.charAt(random.nextInt(ALPHABET.length())));
        }
        return text.toString();
    }
}
