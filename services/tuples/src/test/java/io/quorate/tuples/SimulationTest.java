package io.quorate.tuples;

import io.quorate.testkit.ServiceCheck;
import io.quorate.tuples.service.TupleSpaceService;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Keeping;
import io.quorate.tuples.wire.Op;
import io.quorate.tuples.wire.Request;
import io.quorate.tuples.wire.Rules;
import io.quorate.tuples.wire.Who;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every request, in a simulated cluster whose machines fail and lie, where calls must be linearizable. */
class SimulationTest {
    private static final List<String> SPACES = List.of("default", "default", "default", "files");

    @Test
    void theCopiesAgreeThroughFaults() {
        ServiceCheck.of(TupleSpaceService::new, random -> request(random).toBytes())
                .queries(random -> new Request.Run(pick(random, SPACES), List.of(read(random))).toBytes())
                .seeds(0, Integer.getInteger("seeds", 8))
                .run();
    }

    private static Request request(RandomGenerator random) {
        String space = pick(random, SPACES);
        int choice = random.nextInt(100);
        // Calls wait, and contend for a tuple, only while there are few.
        if (choice < 12) {
            byte[] any = Fields.encode(List.of(Fields.ANY, Fields.ANY), true);
            return new Request.Run(space, List.of(Op.search(Op.Kind.TAKE, any, 100)));
        }
        if (choice < 42) {
            return new Request.Run(
                    space,
                    Stream.generate(() -> op(random))
                            .limit(1 + random.nextInt(3))
                            .toList());
        }
        if (choice < 88) {
            Op.Kind kind =
                    pick(random, List.of(Op.Kind.READ, Op.Kind.ENOUGH, Op.Kind.TAKE, Op.Kind.TAKE, Op.Kind.BORROW));
            long amount =
                    kind == Op.Kind.BORROW ? 1 + random.nextInt(2000) : kind.onlyReads() ? 1 + random.nextInt(3) : 1;
            return new Request.Await(
                    space, random.nextInt(8), random.nextInt(4000), Op.search(kind, fields(random, true), amount));
        }
        if (choice < 94) {
            return new Request.Cancel(random.nextInt(8));
        }
        Rules rules = new Rules(Who.EVERYONE, Who.EVERYONE, 3000, null, List.of(SpaceRules.RENAME));
        return choice < 99 ? new Request.Define("files", choice < 98, rules) : new Request.Delete("files");
    }

    private static Op op(RandomGenerator random) {
        Op.Kind kind = random.nextInt(3) == 0 ? Op.Kind.OUT : pick(random, List.of(Op.Kind.values()));
        Who who = random.nextInt(4) == 0 ? Who.of("user" + random.nextInt(3)) : Who.EVERYONE;
        Keeping keeping =
                new Keeping(random.nextBoolean() ? 0 : 1 + random.nextInt(3000), random.nextBoolean(), who, who);
        return new Op(
                kind,
                random.nextInt(6) == 0,
                fields(random, true),
                fields(random, false),
                keeping,
                1 + random.nextInt(random.nextBoolean() ? 3 : 2000),
                random.nextInt(60));
    }

    private static Op read(RandomGenerator random) {
        Op.Kind kind = pick(random, List.of(Op.Kind.READ, Op.Kind.COUNT, Op.Kind.ABSENT, Op.Kind.PAGE));
        return Op.search(kind, fields(random, true), 1 + random.nextInt(5));
    }

    private static byte[] fields(RandomGenerator random, boolean wildcards) {
        return Fields.encode(
                List.of(
                        wildcards && random.nextBoolean() ? Fields.ANY : pick(random, List.of("/a", "/a/x", "/b")),
                        wildcards && random.nextBoolean() ? Fields.ANY : pick(random, List.of(1, 2, "x".repeat(1100)))),
                wildcards);
    }

    private static <T> T pick(RandomGenerator random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
