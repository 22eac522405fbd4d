package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.testkit.ServiceCheck;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class ReplicationTest {
    @Test
    void theStoreKeepsThePromisesOfAService() {
        ServiceCheck.of(KeyValueStore::new, ReplicationTest::command)
                .queries(ReplicationTest::query)
                .run();
    }

    private static byte[] command(RandomGenerator random) {
        byte[] record = Records.encode(Map.of("field" + random.nextInt(3), key(random)));
        return switch (random.nextInt(6)) {
            case 0 ->
                new Request.Put(List.of(new Entry(key(random), record), new Entry(key(random), key(random)))).encode();
            case 1 -> new Request.Update(key(random), record).encode();
            case 2 -> new Request.Add(key(random), random.nextLong()).encode();
            case 3 -> new Request.Delete(key(random)).encode();
            case 4 -> key(random); // No request at all.
            default -> query(random);
        };
    }

    private static byte[] query(RandomGenerator random) {
        return random.nextBoolean()
                ? new Request.Get(key(random)).encode()
                : new Request.Scan(new byte[0], key(random), random.nextInt(1, 10), 1000).encode();
    }

    private static byte[] key(RandomGenerator random) {
        return Integer.toString(random.nextInt(30)).getBytes(UTF_8);
    }
}
