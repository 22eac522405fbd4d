package io.quorate.tuples;

import io.quorate.testkit.ServiceCheck;
import io.quorate.tuples.service.TupleSpaceService;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.SpaceSettings;
import io.quorate.tuples.wire.TupleFields;
import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleRequest;
import io.quorate.tuples.wire.TupleTerms;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every request, in a simulated cluster whose machines fail and lie, where calls must be linearizable. */
class TupleSimulationTest {
    private static final List<String> SPACES = List.of("default", "default", "default", "files");

    @Test
    void theCopiesAgreeThroughFaults() {
        ServiceCheck.of(TupleSpaceService::new, random -> request(random).toBytes())
                .queries(
                        random -> new TupleRequest.RunOperations(pick(random, SPACES), List.of(read(random))).toBytes())
                .seeds(0, Integer.getInteger("seeds", 8))
                .run();
    }

    private static TupleRequest request(RandomGenerator random) {
        String space = pick(random, SPACES);
        int choice = random.nextInt(100);
        // Calls wait, and contend for a tuple, only while there are few.
        if (choice < 12) {
            byte[] any = TupleFields.encode(List.of(TupleFields.ANY, TupleFields.ANY), true);
            return new TupleRequest.RunOperations(
                    space, List.of(TupleOperation.search(TupleOperation.Kind.TAKE, any, 100)));
        }
        if (choice < 42) {
            return new TupleRequest.RunOperations(
                    space,
                    Stream.generate(() -> op(random))
                            .limit(1 + random.nextInt(3))
                            .toList());
        }
        if (choice < 88) {
            TupleOperation.Kind kind = pick(
                    random,
                    List.of(
                            TupleOperation.Kind.READ,
                            TupleOperation.Kind.ENOUGH,
                            TupleOperation.Kind.TAKE,
                            TupleOperation.Kind.TAKE,
                            TupleOperation.Kind.BORROW));
            long amount = kind == TupleOperation.Kind.BORROW
                    ? 1 + random.nextInt(2000)
                    : kind.onlyReads() ? 1 + random.nextInt(3) : 1;
            return new TupleRequest.Await(
                    space,
                    random.nextInt(8),
                    random.nextInt(4000),
                    TupleOperation.search(kind, fields(random, true), amount));
        }
        if (choice < 94) {
            return new TupleRequest.Cancel(random.nextInt(8));
        }
        SpaceSettings rules =
                new SpaceSettings(AllowList.EVERYONE, AllowList.EVERYONE, 3000, null, List.of(SpaceRules.RENAME));
        return choice < 99
                ? new TupleRequest.DefineSpace("files", choice < 98, rules)
                : new TupleRequest.DeleteSpace("files");
    }

    private static TupleOperation op(RandomGenerator random) {
        TupleOperation.Kind kind =
                random.nextInt(3) == 0 ? TupleOperation.Kind.OUT : pick(random, List.of(TupleOperation.Kind.values()));
        AllowList allowed = random.nextInt(4) == 0 ? AllowList.of("user" + random.nextInt(3)) : AllowList.EVERYONE;
        TupleTerms tupleTerms = new TupleTerms(
                random.nextBoolean() ? 0 : 1 + random.nextInt(3000), random.nextBoolean(), allowed, allowed);
        return new TupleOperation(
                kind,
                random.nextInt(6) == 0,
                fields(random, true),
                fields(random, false),
                tupleTerms,
                1 + random.nextInt(random.nextBoolean() ? 3 : 2000),
                random.nextInt(60));
    }

    private static TupleOperation read(RandomGenerator random) {
        TupleOperation.Kind kind = pick(
                random,
                List.of(
                        TupleOperation.Kind.READ,
                        TupleOperation.Kind.COUNT,
                        TupleOperation.Kind.ABSENT,
                        TupleOperation.Kind.PAGE));
        return TupleOperation.search(kind, fields(random, true), 1 + random.nextInt(5));
    }

    private static byte[] fields(RandomGenerator random, boolean wildcards) {
        return TupleFields.encode(
                List.of(
                        wildcards && random.nextBoolean() ? TupleFields.ANY : pick(random, List.of("/a", "/a/x", "/b")),
                        wildcards && random.nextBoolean()
                                ? TupleFields.ANY
                                : pick(random, List.of(1, 2, "x".repeat(1100)))),
                wildcards);
    }

    private static <T> T pick(RandomGenerator random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
