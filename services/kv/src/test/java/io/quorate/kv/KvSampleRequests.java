package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvCondition;
import io.quorate.kv.wire.KvOperation;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.KvSetting;
import io.quorate.kv.wire.PrefixGrants;
import io.quorate.kv.wire.WatchPosition;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Random requests of every kind, over few keys. */
final class KvSampleRequests {
    static final int KINDS = 26;

    private KvSampleRequests() {}

    static KvRequest any(RandomGenerator random) {
        return ofKind(random.nextInt(KINDS), random);
    }

    static KvRequest read(RandomGenerator random) {
        return Stream.generate(() -> any(random))
                .filter(KvRequest::isRead)
                .findFirst()
                .orElseThrow();
    }

    static KvRequest ofKind(int kind, RandomGenerator random) {
        long lease = random.nextInt(1, 6);
        long revision = random.nextInt(1 << random.nextInt(8));
        return switch (kind) {
            case 0 -> new KvRequest.Configure(KvSetting.RETENTION_MILLIS, random.nextInt(1, 3000));
            case 1 -> new KvRequest.GrantLease(random.nextInt(100, 2000), random.nextBoolean(), KvRequest.NOW);
            case 2 -> transaction(random);
            case 3 -> new KvRequest.Idempotent(key(random), 0, new KvOperation.Add(key(random), 1));
            case 4 ->
                new KvRequest.Scan(
                        span(random),
                        random.nextBoolean(),
                        random.nextBoolean() ? KvRequest.NOW : revision,
                        5,
                        random.nextInt(200));
            case 5 -> new KvRequest.Versions(key(random), Long.MAX_VALUE, 0, 200);
            case 6 -> new KvRequest.RevisionAt(random.nextLong());
            case 7 ->
                new KvRequest.Rewind(
                        span(random),
                        revision,
                        random.nextBoolean() ? List.of() : List.of("ann"),
                        random.nextBoolean(),
                        random.nextInt(5) == 0);
            case 8 -> new KvRequest.DeleteRangeStep(span(random));
            case 9 -> new KvRequest.RenewLease(lease);
            case 10 -> new KvRequest.Status();
            case 11 ->
                new KvRequest.Configure(
                        KvSetting.ALL.get(random.nextInt(KvSetting.ALL.size())), random.nextInt(1000, 20_000));
            case 12 ->
                new KvRequest.SetGrants(
                        "bob",
                        random.nextBoolean() ? null : new PrefixGrants(List.of(new byte[0]), List.of(key(random))));
            case 13 -> random.nextBoolean() ? new KvRequest.ListGrants("") : new KvRequest.RevokeAllLeases("bob");
            case 14, 15 -> new KvRequest.Watch(span(random), new WatchPosition(revision + 1, 0), 300);
            case 16 -> new KvRequest.RevokeLease(lease);
            default -> operation(kind - 17, random);
        };
    }

    private static KvRequest transaction(RandomGenerator random) {
        Supplier<KvOperation> operation = () -> operation(random.nextInt(KINDS - 17), random);
        return new KvRequest.Transact(
                List.of(new KvCondition(
                        key(random), random.nextBoolean() ? null : key(random), 0, random.nextBoolean())),
                Stream.generate(operation).limit(3).toList(),
                List.of(operation.get()));
    }

    private static KvOperation operation(int kind, RandomGenerator random) {
        byte[] record = Records.encode(Map.of("field" + random.nextInt(3), key(random)));
        return switch (kind) {
            case 0 -> new KvOperation.DeleteAll(KeySpan.ofPrefix(key(random)));
            case 1 -> new KvOperation.Delete(key(random));
            case 2 -> new KvOperation.Put(key(random), record, 0);
            case 3 -> new KvOperation.Put(key(random), key(random), random.nextInt(4));
            case 4 -> new KvOperation.Update(key(random), record);
            case 5 -> new KvOperation.Add(key(random), random.nextLong());
            case 6 -> new KvOperation.Get(key(random), random.nextBoolean());
            case 7 -> new KvOperation.Select(span(random), random.nextBoolean(), 4);
            default -> new KvOperation.Count(span(random));
        };
    }

    private static KeySpan span(RandomGenerator random) {
        return random.nextInt(3) == 0
                ? KeySpan.ALL
                : random.nextBoolean() ? KeySpan.ofKey(key(random)) : KeySpan.ofPrefix(key(random));
    }

    private static byte[] key(RandomGenerator random) {
        return Integer.toString(random.nextInt(14)).getBytes(UTF_8);
    }
}
