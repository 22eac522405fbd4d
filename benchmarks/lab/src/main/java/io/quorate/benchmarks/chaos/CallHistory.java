package io.quorate.benchmarks.chaos;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The recorded calls of a chaos run, by key. It also picks the few keys that are being written. Thread-safe.
 *
 * <p>A write whose outcome is unknown stays open for ever, and doubles the work of the linearizability checker. So a
 * key that has collected four such writes is no longer written, and a fresh key takes its place.
 */
final class CallHistory {
    static final int KEYS_IN_USE = 4;

    private static final int MOST_UNKNOWN = 4;

    private final List<List<RecordedCall>> byKey = new ArrayList<>();
    private final int[] inUse = new int[KEYS_IN_USE];
    private final int[] unknown = new int[KEYS_IN_USE];

    CallHistory() {
        Arrays.setAll(inUse, place -> freshKey());
    }

    static String name(int key) {
        return "key-" + key;
    }

    synchronized int keyAt(int place) {
        return inUse[place];
    }

    /** Returns how many keys have been used. They are numbered from 0. */
    synchronized int keys() {
        return byKey.size();
    }

    synchronized void add(int key, RecordedCall call) {
        byKey.get(key).add(call);
        for (int place = 0; call.isUnknown() && place < KEYS_IN_USE; place++) {
            if (inUse[place] == key && ++unknown[place] == MOST_UNKNOWN) {
                inUse[place] = freshKey();
                unknown[place] = 0;
            }
        }
    }

    synchronized long count(Predicate<RecordedCall> which) {
        return byKey.stream().flatMap(List::stream).filter(which).count();
    }

    /**
     * Explains why the history is not linearizable, if it is not. Each key is checked alone, since a history is
     * linearizable exactly when that of each key is.
     */
    synchronized Optional<String> violation() {
        return IntStream.range(0, keys())
                .mapToObj(key -> LinearizabilityChecker.violation(byKey.get(key))
                        .map(why -> "The history of " + name(key) + " is not linearizable. " + why))
                .flatMap(Optional::stream)
                .findFirst();
    }

    synchronized void write(Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            for (int key = 0; key < keys(); key++) {
                for (RecordedCall call : byKey.get(key)) {
                    out.write(name(key) + ": " + call + "\n");
                }
            }
        }
    }

    private int freshKey() {
        byKey.add(new ArrayList<>());
        return byKey.size() - 1;
    }
}
