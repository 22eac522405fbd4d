package io.quorate.kv;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What the store should do, as plainly as possible: a sorted map for every revision, and a list of all changes. */
final class KvReferenceModel {
    /** A null value is a deletion. Latin-1 strings sort as their unsigned bytes do. */
    record Version(String key, String value, long lease, long revision, String writer, Instant time) {}

    final List<NavigableMap<String, Version>> states = new ArrayList<>(List.of(new TreeMap<>()));
    final List<Version> changes = new ArrayList<>();

    long revision() {
        return states.size() - 1L;
    }

    NavigableMap<String, Version> at(long revision) {
        return states.get((int) revision);
    }

    NavigableMap<String, Version> now() {
        return at(revision());
    }

    /** Writes that count only once they are committed. */
    final class Draft {
        final NavigableMap<String, Version> state = new TreeMap<>(now());
        private final List<Version> made = new ArrayList<>();
        private final String writer;
        private final Instant time;

        Draft(String writer, Instant time) {
            this.writer = writer;
            this.time = time;
        }

        long put(String key, String value, long lease) {
            Version version = new Version(key, value, lease, revision() + 1, writer, time);
            state.put(key, version);
            made.add(version);
            return version.revision();
        }

        boolean delete(String key) {
            return state.remove(key) != null && made.add(new Version(key, null, 0, revision() + 1, writer, time));
        }

        long deleteIf(Predicate<Version> doomed) {
            List<Version> found = state.values().stream().filter(doomed).toList();
            found.forEach(version -> delete(version.key()));
            return found.size();
        }

        long commit() {
            if (!made.isEmpty()) {
                states.add(state);
                changes.addAll(made);
            }
            return revision();
        }
    }
}
