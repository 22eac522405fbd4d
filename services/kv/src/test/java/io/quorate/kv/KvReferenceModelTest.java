package io.quorate.kv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.kv.KvReferenceModel.Version;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random calls of every kind give what {@link KvReferenceModel} gives, while the store is restored from snapshots in between. */
class KvReferenceModelTest {
    private static final String ALPHABET = "\0a\u0080\u00ff";
    private static final List<String> NAMES = List.of("ann", "bob");

    @Property(seed = "20261225", tries = 50)
    void behavesAsSortedMaps(@ForAll long seed) throws InterruptedException {
        Run run = new Run(new Random(seed));
        for (int step = 0; step < 400; step++) {
            run.step();
        }
    }

    private record Keys(Range range, Predicate<String> holds, boolean descending) {
        List<Version> in(NavigableMap<String, Version> state) {
            return (descending ? state.descendingMap() : state)
                    .values().stream()
                            .filter(version -> holds.test(version.key()))
                            .toList();
        }
    }

    /** An operation, and what it does to the model. The effect throws if the store is to fail. */
    private record Planned(Operation<?> operation, Function<KvReferenceModel.Draft, Object> effect) {}

    private record Granted(String owner, Duration life, Instant end) {}

    private record Watching(Watch watch, Keys keys, long from, List<Version> seen) {}

    private static final class Run {
        private final KvTestStore store = new KvTestStore();
        private final KvReferenceModel model = new KvReferenceModel();
        private final Map<String, KeyValueClient> clients = new HashMap<>();
        private final NavigableMap<Long, Granted> leases = new TreeMap<>();
        private final List<Watching> watches = new ArrayList<>();
        private final List<Runnable> repeats = new ArrayList<>();
        private final Map<List<Object>, Long> origins = new HashMap<>();
        private final Random random;
        private final boolean retains;
        private String name;
        private KeyValueClient client;

        Run(Random random) {
            this.random = random;
            retains = random.nextBoolean();
            store.administrator.setRetention(Duration.ofSeconds(retains ? 5 + random.nextInt(100) : 0));
            store.administrator.setRecentBytes(random.nextInt(20_000));
            NAMES.forEach(each -> clients.put(each, store.client(each, 128 << random.nextInt(5))));
        }

        void step() throws InterruptedException {
            name = NAMES.get(random.nextInt(NAMES.size()));
            client = clients.get(name);
            switch (random.nextInt(20)) {
                case 0, 1, 2, 3, 4 -> single();
                case 5, 6, 7 -> transaction();
                case 8 -> conditional();
                case 9 -> scan();
                case 10, 11 -> readPast();
                case 12 -> history();
                case 13 -> rewind();
                case 14 -> lease();
                case 15 -> advance();
                case 16 -> watch();
                case 17 -> deleteRange();
                case 18 -> repeats.forEach(Runnable::run);
                default -> {
                    byte[] before = store.cluster.snapshot();
                    store.cluster.restart();
                    assertThat(store.cluster.snapshot()).isEqualTo(before);
                }
            }
            for (Watching watching : watches) {
                KvTestStore.drain(watching.watch())
                        .forEach(entry -> watching.seen().add(version(entry)));
                assertThat(watching.seen())
                        .isEqualTo(model.changes.stream()
                                .filter(change -> change.revision() >= watching.from()
                                        && watching.keys().holds().test(change.key()))
                                .toList());
            }
            assertThat(client.status().revision()).isEqualTo(model.revision());
        }

        private void single() {
            Planned planned = plan();
            KvReferenceModel.Draft draft = draft();
            KeyValueClient once = client.once("key " + random.nextLong());
            boolean repeated = random.nextInt(8) == 0;
            Object expected;
            try {
                expected = planned.effect().apply(draft);
            } catch (QuorateException e) {
                assertThatThrownBy(() -> client.run(planned.operation())).isInstanceOf(e.getClass());
                return;
            }
            draft.commit();
            assertThat(plain((repeated ? once : client)
                            .submit(planned.operation())
                            .join()))
                    .isEqualTo(expected);
            if (repeated && !planned.operation().op.isRead()) {
                repeats.add(
                        () -> assertThat(plain(once.run(planned.operation()))).isEqualTo(expected));
            }
        }

        private void transaction() {
            boolean holds = true;
            Condition[] conditions = new Condition[random.nextInt(3)];
            for (int i = 0; i < conditions.length; i++) {
                String key = text(1);
                Version found = model.now().get(key);
                String value = found != null && random.nextBoolean() ? found.value() : text(0);
                long revision = found != null && random.nextBoolean() ? found.revision() : random.nextInt(3);
                int kind = random.nextInt(3);
                boolean negated = random.nextBoolean();
                Condition condition = kind == 0
                        ? Condition.exists(bytes(key))
                        : kind == 1
                                ? Condition.valueIs(bytes(key), bytes(value))
                                : Condition.revisionIs(bytes(key), revision);
                conditions[i] = negated ? condition.negated() : condition;
                holds &= negated
                        != (found == null
                                ? kind == 2 && revision == 0
                                : kind == 0
                                        || (kind == 1 ? found.value().equals(value) : found.revision() == revision));
            }
            List<Planned> then =
                    Stream.generate(this::plan).limit(random.nextInt(6)).toList();
            List<Planned> otherwise =
                    Stream.generate(this::plan).limit(random.nextInt(3)).toList();
            Transaction transaction =
                    Transaction.when(conditions).then(operations(then)).otherwise(operations(otherwise));
            List<Planned> branch = holds ? then : otherwise;
            KvReferenceModel.Draft draft = draft();
            List<Object> expected;
            try {
                expected = branch.stream()
                        .map(planned -> planned.effect().apply(draft))
                        .toList();
            } catch (QuorateException e) {
                assertThatThrownBy(() -> client.run(transaction)).isInstanceOf(e.getClass());
                return;
            }
            Outcome outcome = client.run(transaction);
            assertThat(outcome.succeeded()).isEqualTo(holds);
            assertThat(outcome.revision()).isEqualTo(draft.commit());
            assertThat(branch.stream()
                            .map(planned -> plain(outcome.result(planned.operation())))
                            .toList())
                    .isEqualTo(expected);
        }

        private Planned plan() {
            String key = text(1);
            Keys keys = keys();
            int number = random.nextInt(12);
            return switch (random.nextInt(14)) {
                case 0 -> new Planned(Operation.get(bytes(key)), draft -> Optional.ofNullable(draft.state.get(key)));
                case 1 -> new Planned(Operation.delete(bytes(key)), draft -> draft.delete(key));
                case 2 ->
                    new Planned(Operation.count(keys.range()), draft ->
                            (long) keys.in(draft.state).size());
                case 3 ->
                    new Planned(
                            Operation.scan(keys.range(), number),
                            draft -> keys.in(draft.state).stream().limit(number).toList());
                case 4 -> new Planned(Operation.add(bytes(key), number), draft -> add(draft, key, number));
                case 5 ->
                    new Planned(
                            Operation.update(bytes(key), Map.of("f" + number % 3, bytes(key))),
                            draft -> update(draft, key, "f" + number % 3));
                case 6 -> put(key, text(Records.encode(Map.of("f0", new byte[number]))), 0);
                case 7, 8 -> put(key, text(0), leases.isEmpty() ? 0 : leases.lastKey() - random.nextInt(2));
                case 9 ->
                    new Planned(
                            Operation.delete(Range.prefix(bytes(key))),
                            draft -> draft.deleteIf(version -> version.key().startsWith(key)));
                default -> put(key, text(0), 0);
            };
        }

        private Planned put(String key, String value, long lease) {
            return new Planned(Operation.put(bytes(key), bytes(value), lease), draft -> {
                if (lease != 0 && !leases.containsKey(lease)) {
                    throw new RefusedException("");
                }
                if (lease != 0 && !leases.get(lease).owner().equals(name)) {
                    throw new DeniedException("");
                }
                return draft.put(key, value, lease);
            });
        }

        private static long add(KvReferenceModel.Draft draft, String key, long amount) {
            Version old = draft.state.get(key);
            if (old != null && !old.value().matches("[0-9]+")) {
                throw new ServiceException("");
            }
            long sum = amount + (old == null ? 0 : Long.parseLong(old.value()));
            draft.put(key, Long.toString(sum), old == null ? 0 : old.lease());
            return sum;
        }

        private static boolean update(KvReferenceModel.Draft draft, String key, String field) {
            Version old = draft.state.get(key);
            if (old != null) {
                Map<String, byte[]> fields = Records.decode(bytes(old.value()));
                fields.put(field, bytes(key));
                draft.put(key, text(Records.encode(fields)), old.lease());
            }
            return old != null;
        }

        private void conditional() {
            String key = text(1);
            Version old = model.now().get(key);
            String guess = old != null && random.nextBoolean() ? old.value() : text(0);
            boolean right = old != null && old.value().equals(guess);
            assertThat(client.get(bytes(key)).map(KvReferenceModelTest::text))
                    .isEqualTo(Optional.ofNullable(old).map(Version::value));
            KvReferenceModel.Draft draft = draft();
            switch (random.nextInt(3)) {
                case 0 ->
                    assertThat(client.putIfAbsent(bytes(key), bytes(guess)))
                            .isEqualTo(old == null && draft.put(key, guess, 0) > 0);
                case 1 ->
                    assertThat(client.compareAndSet(bytes(key), bytes(guess), bytes(key)))
                            .isEqualTo(right && draft.put(key, key, 0) > 0);
                default ->
                    assertThat(client.compareAndDelete(bytes(key), bytes(guess)))
                            .isEqualTo(right && draft.delete(key));
            }
            draft.commit();
        }

        private void deleteRange() {
            Keys keys = keys();
            if (keys.in(model.now()).size() < 10) {
                KvReferenceModel.Draft draft = draft();
                assertThat(client.delete(keys.range()))
                        .isEqualTo(draft.deleteIf(version -> keys.holds().test(version.key())));
                draft.commit();
            }
        }

        private void scan() {
            Keys keys = keys();
            int limit = random.nextInt(60);
            assertThat(versions(client.scan(keys.range(), limit)))
                    .isEqualTo(keys.in(model.now()).stream().limit(limit).toList());
        }

        private void readPast() {
            long oldest = client.status().oldestRevision();
            long revision = pastRevision();
            Keys keys = keys();
            try (Snapshot past = client.snapshot(revision)) {
                single();
                assertThat(versions(past.scan(keys.range()))).isEqualTo(keys.in(model.at(revision)));
                assertThat(past.count(keys.range()))
                        .isEqualTo(keys.in(model.at(revision)).size());
                String key = text(1);
                assertThat(plain(past.entry(bytes(key))))
                        .isEqualTo(Optional.ofNullable(model.at(revision).get(key)));
            }
            if (oldest > 0) {
                assertThatThrownBy(() -> client.snapshot(oldest - 1)).isInstanceOf(HistoryGoneException.class);
            }
            Instant time = store.cluster.time().minusMillis(random.nextInt(5000));
            long then = model.changes.stream()
                    .filter(change -> !change.time().isAfter(time))
                    .mapToLong(Version::revision)
                    .max()
                    .orElse(0);
            if (retains || then >= client.status().oldestRevision()) {
                assertThat(client.revisionAt(time)).isEqualTo(then);
            } else {
                assertThatThrownBy(() -> client.revisionAt(time)).isInstanceOf(HistoryGoneException.class);
            }
        }

        private void history() {
            String key = text(1);
            if (!retains) {
                assertThatThrownBy(() -> versions(client.history(bytes(key)))).hasMessageContaining("Retention is off");
                return;
            }
            long oldest = client.status().oldestRevision();
            List<Version> expected = new ArrayList<>();
            Optional.ofNullable(model.at(oldest).get(key)).ifPresent(expected::add);
            model.changes.stream()
                    .filter(change -> change.key().equals(key) && change.revision() > oldest)
                    .forEach(expected::add);
            Collections.reverse(expected);
            assertThat(versions(client.history(bytes(key)))).isEqualTo(expected);
        }

        private void rewind() {
            if (!retains) {
                return;
            }
            Keys keys = keys();
            long revision = pastRevision();
            String culprit = random.nextBoolean() ? null : NAMES.get(random.nextInt(NAMES.size()));
            Map<String, List<Version>> since = model.changes.stream()
                    .filter(change ->
                            change.revision() > revision && keys.holds().test(change.key()))
                    .collect(Collectors.groupingBy(Version::key, TreeMap::new, Collectors.toList()));
            KvReferenceModel.Draft draft = draft();
            long restored = 0;
            long left = 0;
            long lapsed = 0;
            for (String key : since.keySet()) {
                long to = culprit == null ? revision : before(culprit, since.get(key), revision);
                Version target = model.at(Math.max(to, revision)).get(key);
                if (to < 0) {
                    boolean touched = since.get(key).stream()
                            .anyMatch(change -> change.writer().equals(culprit));
                    left += touched && !isSame(draft.state.get(key), target) ? 1 : 0;
                    continue;
                }
                if (target != null && target.lease() != 0 && !leases.containsKey(target.lease())) {
                    lapsed++;
                    target = null;
                }
                if (!isSame(draft.state.get(key), target)) {
                    restored++;
                    origins.put(List.of(key, model.revision() + 1), to);
                    var unused = target == null ? draft.delete(key) : draft.put(key, target.value(), target.lease());
                }
            }
            draft.commit();
            Rewind rewind = culprit == null
                    ? Rewind.of(keys.range(), revision)
                    : Rewind.of(keys.range(), revision).by(culprit);
            for (Rewound done : List.of(client.run(rewind.dryRun()), client.run(rewind))) {
                assertThat(List.of(done.restored(), done.lapsed(), done.left()))
                        .containsExactly(restored, lapsed, left);
            }
        }

        /** The revision before the culprit's last changes, looking through others' rewinds, or -1 if it has none. */
        private long before(String culprit, List<Version> changes, long since) {
            long found = -1;
            long through = Long.MAX_VALUE;
            for (int i = changes.size() - 1; i >= 0 && through > since; i--) {
                Version change = changes.get(i);
                if (change.revision() <= through && change.writer().equals(culprit)) {
                    through = change.revision() - 1;
                    found = through;
                } else if (change.revision() <= through) {
                    through = origins.getOrDefault(List.of(change.key(), change.revision()), 0L);
                }
            }
            return found;
        }

        private static boolean isSame(Version one, Version other) {
            return (one == null || other == null)
                    ? Objects.equals(one, other)
                    : one.value().equals(other.value()) && one.lease() == other.lease();
        }

        private void lease() {
            Map.Entry<Long, Granted> newest = leases.lastEntry();
            if (newest == null || random.nextBoolean()) {
                Duration life = Duration.ofMillis(100 + random.nextInt(6000));
                leases.put(
                        client.grantLease(life),
                        new Granted(name, life, store.cluster.time().plus(life)));
            } else if (!newest.getValue().owner().equals(name)) {
                assertThatThrownBy(() -> client.revokeLease(newest.getKey())).isInstanceOf(DeniedException.class);
            } else if (random.nextBoolean()) {
                assertThat(client.renewLease(newest.getKey())).isTrue();
                Duration life = newest.getValue().life();
                leases.put(
                        newest.getKey(),
                        new Granted(name, life, store.cluster.time().plus(life)));
            } else {
                assertThat(client.revokeLease(newest.getKey())).isTrue();
                assertThat(client.renewLease(newest.getKey())).isFalse();
                end(newest.getKey(), store.cluster.time());
            }
        }

        private void advance() {
            store.cluster.advance(Duration.ofMillis(random.nextInt(3000)));
            leases.entrySet().stream()
                    .filter(lease -> !lease.getValue().end().isAfter(store.cluster.time()))
                    .sorted(Comparator.comparing(lease -> lease.getValue().end()))
                    .map(Map.Entry::getKey)
                    .toList()
                    .forEach(id -> end(id, leases.get(id).end()));
        }

        private void end(long lease, Instant time) {
            KvReferenceModel.Draft draft = model.new Draft(leases.remove(lease).owner(), time);
            draft.deleteIf(version -> version.lease() == lease);
            draft.commit();
        }

        private void watch() {
            if (watches.size() == 3) {
                watches.remove(0).watch().close();
            }
            Keys keys = keys();
            long from = pastRevision() + 1 + random.nextInt(3);
            watches.add(new Watching(client.watch(keys.range(), from), keys, from, new ArrayList<>()));
        }

        private long pastRevision() {
            return random.nextLong(client.status().oldestRevision(), model.revision() + 1);
        }

        private KvReferenceModel.Draft draft() {
            return model.new Draft(name, store.cluster.time());
        }

        private Keys keys() {
            String one = text(1);
            String prefix = text(0).replaceFirst("(?s).$", "");
            String from = text(0);
            String before = text(0);
            Keys keys = switch (random.nextInt(5)) {
                case 0 -> new Keys(Range.key(bytes(one)), one::equals, false);
                case 1 ->
                    new Keys(
                            Range.all().from(bytes(from)).before(bytes(before)),
                            key -> key.compareTo(from) >= 0 && key.compareTo(before) < 0,
                            false);
                case 2 ->
                    new Keys(
                            Range.prefix(bytes(prefix)).from(bytes(from)),
                            key -> key.startsWith(prefix) && key.compareTo(from) >= 0,
                            false);
                default -> new Keys(Range.prefix(bytes(prefix)), key -> key.startsWith(prefix), false);
            };
            return random.nextBoolean() ? keys : new Keys(keys.range().reversed(), keys.holds(), true);
        }

        private String text(int minLength) {
            StringBuilder text = new StringBuilder();
            for (int i = minLength + random.nextInt(3); i > 0; i--) {
                text.append(ALPHABET.charAt(random.nextInt(ALPHABET.length())));
            }
            return text.toString();
        }

        private static String text(byte[] bytes) {
            return KvReferenceModelTest.text(bytes);
        }
    }

    private static Operation<?>[] operations(List<Planned> planned) {
        return planned.stream().map(Planned::operation).toArray(Operation<?>[]::new);
    }

    /** A result, with versions in place of entries. */
    private static Object plain(Object result) {
        if (result instanceof Optional<?> found) {
            return found.map(KvReferenceModelTest::plain);
        }
        if (result instanceof List<?> list) {
            return list.stream().map(KvReferenceModelTest::plain).toList();
        }
        return result instanceof Entry entry ? version(entry) : result;
    }

    private static List<Version> versions(Iterable<Entry> entries) {
        return StreamSupport.stream(entries.spliterator(), false)
                .map(KvReferenceModelTest::version)
                .toList();
    }

    private static Version version(Entry entry) {
        return new Version(
                text(entry.key()),
                entry.isDeletion() ? null : text(entry.value()),
                entry.lease(),
                entry.revision(),
                entry.writer(),
                entry.time());
    }

    private static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }
}
