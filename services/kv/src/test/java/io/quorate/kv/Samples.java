package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.kv.wire.Check;
import io.quorate.kv.wire.Grants;
import io.quorate.kv.wire.Op;
import io.quorate.kv.wire.Position;
import io.quorate.kv.wire.Request;
import io.quorate.kv.wire.Setting;
import io.quorate.kv.wire.Span;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Random requests of every kind, over few keys. */
final class Samples {
    static final int KINDS = 26;

    private Samples() {}

    static Request any(RandomGenerator random) {
        return ofKind(random.nextInt(KINDS), random);
    }

    static Request read(RandomGenerator random) {
        return Stream.generate(() -> any(random))
                .filter(Request::isRead)
                .findFirst()
                .orElseThrow();
    }

    static Request ofKind(int kind, RandomGenerator random) {
        long lease = random.nextInt(1, 6);
        long revision = random.nextInt(1 << random.nextInt(8));
        return switch (kind) {
            case 0 -> new Request.Configure(Setting.RETENTION_MILLIS, random.nextInt(1, 3000));
            case 1 -> new Request.Grant(random.nextInt(100, 2000), random.nextBoolean(), Request.NOW);
            case 2 -> transaction(random);
            case 3 -> new Request.Once(key(random), 0, new Op.Add(key(random), 1));
            case 4 ->
                new Request.Scan(
                        span(random),
                        random.nextBoolean(),
                        random.nextBoolean() ? Request.NOW : revision,
                        5,
                        random.nextInt(200));
            case 5 -> new Request.Versions(key(random), Long.MAX_VALUE, 0, 200);
            case 6 -> new Request.RevisionAt(random.nextLong());
            case 7 ->
                new Request.Rewind(
                        span(random),
                        revision,
                        random.nextBoolean() ? List.of() : List.of("ann"),
                        random.nextBoolean(),
                        random.nextInt(5) == 0);
            case 8 -> new Request.Clear(span(random));
            case 9 -> new Request.Renew(lease);
            case 10 -> new Request.Status();
            case 11 ->
                new Request.Configure(
                        Setting.ALL.get(random.nextInt(Setting.ALL.size())), random.nextInt(1000, 20_000));
            case 12 ->
                new Request.Permit(
                        "bob", random.nextBoolean() ? null : new Grants(List.of(new byte[0]), List.of(key(random))));
            case 13 -> random.nextBoolean() ? new Request.ListGrants("") : new Request.RevokeAll("bob");
            case 14, 15 -> new Request.Watch(span(random), new Position(revision + 1, 0), 300);
            case 16 -> new Request.Revoke(lease);
            default -> operation(kind - 17, random);
        };
    }

    private static Request transaction(RandomGenerator random) {
        Supplier<Op> operation = () -> operation(random.nextInt(KINDS - 17), random);
        return new Request.Transact(
                List.of(new Check(key(random), random.nextBoolean() ? null : key(random), 0, random.nextBoolean())),
                Stream.generate(operation).limit(3).toList(),
                List.of(operation.get()));
    }

    private static Op operation(int kind, RandomGenerator random) {
        byte[] record = Records.encode(Map.of("field" + random.nextInt(3), key(random)));
        return switch (kind) {
            case 0 -> new Op.DeleteAll(Span.ofPrefix(key(random)));
            case 1 -> new Op.Delete(key(random));
            case 2 -> new Op.Put(key(random), record, 0);
            case 3 -> new Op.Put(key(random), key(random), random.nextInt(4));
            case 4 -> new Op.Update(key(random), record);
            case 5 -> new Op.Add(key(random), random.nextLong());
            case 6 -> new Op.Get(key(random), random.nextBoolean());
            case 7 -> new Op.Select(span(random), random.nextBoolean(), 4);
            default -> new Op.Count(span(random));
        };
    }

    private static Span span(RandomGenerator random) {
        return random.nextInt(3) == 0
                ? Span.ALL
                : random.nextBoolean() ? Span.ofKey(key(random)) : Span.ofPrefix(key(random));
    }

    private static byte[] key(RandomGenerator random) {
        return Integer.toString(random.nextInt(14)).getBytes(UTF_8);
    }
}
