package io.quorate.durability.disk.simulated;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A simulated directory: the names that a process sees, and the unsynced changes of them that a power cut could undo.
 */
final class SimulatedDirectory {
    /** A creation, a renaming or a deletion. */
    private record Change(
            SimulatedFile file,
            @Nullable String from,
            @Nullable String to) {
        void apply(Map<String, SimulatedFile> names) {
            if (from != null) {
                // Remove by file and not by name, because the earlier change that gave it that name may have been lost.
                names.values().remove(file);
            }
            if (to != null) {
                names.put(to, file);
            }
        }
    }

    private final Map<String, SimulatedFile> names = new TreeMap<>();
    private final Map<String, SimulatedFile> durable = new TreeMap<>();
    private final List<Change> unsynced = new ArrayList<>();

    Map<String, SimulatedFile> files() {
        return Collections.unmodifiableMap(names);
    }

    void change(SimulatedFile file, @Nullable String from, @Nullable String to) {
        Change change = new Change(file, from, to);
        change.apply(names);
        unsynced.add(change);
    }

    void sync() {
        unsynced.forEach(change -> change.apply(durable));
        unsynced.clear();
    }

    void powerCut(RandomGenerator random) {
        unsynced.removeIf(change -> random.nextBoolean());
        sync();
        names.clear();
        names.putAll(durable);
        names.values().forEach(file -> file.powerCut(random));
    }
}
