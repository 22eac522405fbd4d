package io.quorate.benchmarks.experiments;

import static io.quorate.tuples.Pattern.ANY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Client;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.kv.KeyValueClient;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.SpaceRules;
import io.quorate.tuples.Spaces;
import io.quorate.tuples.Terms;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * The experiment {@code tuples}. It compares the tuple space's inserts with the key-value store's puts, and the latency
 * of a match in a small space with that in a large one.
 */
final class TupleSpaceExperiment {
    private static final int INSERTS_PER_TURN = 40_000;
    private static final int WARMING_TURNS = 3;
    private static final int FIELD_CHARS = 256;
    private static final int SMALL = 10_000;
    private static final int LARGE = 1_000_000;
    private static final int MATCHES = 3000;

    private TupleSpaceExperiment() {}

    static void run(ExperimentOptions options, Map<String, Object> results) throws IOException, InterruptedException {
        try (ProcessCluster tuples = options.processes("tuples")) {
            tuples.init("tuples");
            tuples.up();
            try (Client client = tuples.connect()) {
                compareInserts(options, client, results);
                compareMatches(client, results);
            }
        }
    }

    /**
     * Measures inserts of distinct new entries. The two services take turns, so that a change in the machine's speed
     * affects both alike.
     */
    private static void compareInserts(ExperimentOptions options, Client tuples, Map<String, Object> results)
            throws IOException, InterruptedException {
        try (ProcessCluster processes = options.processes("tuples-kv")) {
            processes.init("kv");
            processes.up();
            try (Client client = processes.connect()) {
                KeyValueClient store = new KeyValueClient(client);
                new Spaces(tuples).create("inserts", SpaceRules.OPEN);
                TupleSpace space = new TupleSpace(tuples, "inserts");
                String padding = "x".repeat(FIELD_CHARS - 8);
                byte[] value = new byte[4 * FIELD_CHARS];
                List<Long> puts = new ArrayList<>();
                List<Long> outs = new ArrayList<>();
                for (int turn = 0; turn < WARMING_TURNS + options.rounds; turn++) {
                    puts.add(perSecond(options, turn, i -> store.put(word(i).getBytes(UTF_8), value)));
                    outs.add(perSecond(options, turn, i -> {
                        String field = word(i) + padding;
                        space.out(Tuple.of(field, field, field, field));
                    }));
                }
                puts.subList(0, WARMING_TURNS).clear();
                outs.subList(0, WARMING_TURNS).clear();
                results.put("putsPerSecond", puts);
                results.put("outsPerSecond", outs);
                results.put("outsPerPut", (double) median(outs) / median(puts));
                new Spaces(tuples).delete("inserts");
            }
        }
    }

    private static long perSecond(ExperimentOptions options, int turn, IntConsumer insert) throws InterruptedException {
        AtomicInteger next = new AtomicInteger(turn * INSERTS_PER_TURN);
        int end = next.get() + INSERTS_PER_TURN;
        Callable<Integer> caller = () -> {
            for (int i = next.getAndIncrement(); i < end; i = next.getAndIncrement()) {
                insert.accept(i);
            }
            return end;
        };
        ExecutorService pool = Executors.newFixedThreadPool(options.callers);
        try {
            long startNanos = System.nanoTime();
            for (Future<Integer> done : pool.invokeAll(Collections.nCopies(options.callers, caller))) {
                done.get();
            }
            return INSERTS_PER_TURN * 1_000_000_000L / (System.nanoTime() - startNanos);
        } catch (ExecutionException e) {
            throw new IllegalStateException("An insert failed: " + e.getCause(), e);
        } finally {
            pool.shutdownNow();
        }
    }

    /** One caller reads a random tuple, by each field in turn, from the two spaces alternately. */
    private static void compareMatches(Client client, Map<String, Object> results) {
        TupleSpace small = filled(client, SMALL);
        TupleSpace large = filled(client, LARGE);
        List<Long> inSmall = new ArrayList<>();
        List<Long> inLarge = new ArrayList<>();
        for (int i = 0; i < 2 * MATCHES; i++) {
            inSmall.add(matchNanos(small, SMALL, i % 4));
            inLarge.add(matchNanos(large, LARGE, i % 4));
        }
        results.put("matchMicrosAmong" + SMALL, median(inSmall.subList(MATCHES, 2 * MATCHES)) / 1000);
        results.put("matchMicrosAmong" + LARGE, median(inLarge.subList(MATCHES, 2 * MATCHES)) / 1000);
    }

    private static TupleSpace filled(Client client, int size) {
        new Spaces(client).create("of-" + size, SpaceRules.OPEN);
        TupleSpace space = new TupleSpace(client, "of-" + size);
        for (int from = 0; from < size; from += SMALL) {
            space.outAll(
                    IntStream.range(from, from + SMALL)
                            .mapToObj(i -> Tuple.of(word(i), word(i), word(i), word(i)))
                            .toList(),
                    Terms.PLAIN);
        }
        return space;
    }

    private static long matchNanos(TupleSpace space, int size, int field) {
        Object[] fields = {ANY, ANY, ANY, ANY};
        fields[field] = word(ThreadLocalRandom.current().nextInt(size));
        Pattern pattern = Pattern.of(fields);
        long startNanos = System.nanoTime();
        Tuple unused = space.rdp(pattern).orElseThrow();
        return System.nanoTime() - startNanos;
    }

    /** Returns a word of eight characters. Each number has its own, and their order is scrambled. */
    private static String word(int number) {
        return HexFormat.of().toHexDigits(number * 0x9e3779b9);
    }

    private static long median(List<Long> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }
}
