package io.quorate.tuples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.QuorateException;
import io.quorate.testkit.SoloCluster;
import io.quorate.tuples.TupleReferenceModel.Act;
import io.quorate.tuples.TupleReferenceModel.Result;
import io.quorate.tuples.service.TupleSpaceService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every operation, at random, must do what the {@link TupleReferenceModel} does, also across restores. */
class TupleReferenceModelTest {
    private static final List<String> NAMES = List.of("ada", "bob", "eve");
    private static final List<Object> FIRST = List.of("/a", "/a/x", "/a/x/y", "/ab", "/b", 1L);
    private static final List<Object> OTHERS = List.of(1L, 1.0, "1", true, new byte[] {1}, Double.NaN, "*");

    private record Member(TupleReferenceModel.User user, Client client, TupleSpace space) {}

    private record Both(Operation operation, Act act) {}

    private record Pending(TupleReferenceModel.Waiter expected, Wait<?> handle, Member member) {}

    private final SoloCluster<TupleSpaceService> cluster = SoloCluster.of(TupleSpaceService::new);
    private final TupleReferenceModel model = new TupleReferenceModel();
    private final List<Member> members = new ArrayList<>();
    private final List<Pending> pending = new ArrayList<>();
    private final List<Loan> loans = new ArrayList<>();
    private Random random;
    private int served;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 20));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theServiceDoesWhatTheModelDoes(int seed) {
        random = new Random(seed);
        new Spaces(cluster.client("ada")).create("s", SpaceRules.OPEN.withTriggers(SpaceRules.RENAME));
        for (int i = 0; i < 4; i++) {
            join();
        }
        for (int step = 0; step < 1500; step++) {
            act(pick(members));
            checkWaits();
        }
        for (Member member : members) {
            for (int length = 1; length <= 3; length++) {
                List<Object> pattern = Collections.nCopies(length, Pattern.ANY);
                assertThat(member.space.scan(Pattern.of(pattern.toArray())))
                        .containsExactlyElementsOf(tuples(
                                TupleReferenceModel.showing(model.visible(member.user, pattern, false, 9999), 0)));
            }
        }
        assertThat(new Spaces(members.get(0).client).list().get(1).tuples()).isEqualTo(model.items.size());
        assertThat(served).as("waits that were served later").isPositive();
    }

    private void act(Member member) {
        int choice = random.nextInt(100);
        if (choice < 60) {
            step(member);
        } else if (choice < 82) {
            await(member);
        } else if (choice < 92) {
            for (int ticks = random.nextInt(8); ticks > 0; ticks--) {
                cluster.advance(ticks(1));
                model.tick();
            }
        } else if (choice < 95 && !pending.isEmpty()) {
            Pending chosen = pick(pending);
            chosen.handle.cancel();
            model.dismiss(chosen.expected::equals);
        } else if (choice < 97) {
            members.remove(member);
            member.client.close();
            model.endSession(member.user.session());
            pending.removeIf(wait -> wait.member.equals(member));
            join();
        } else {
            byte[] before = cluster.snapshot();
            cluster.restart();
            assertThat(cluster.snapshot()).isEqualTo(before);
        }
    }

    private void join() {
        String name = pick(NAMES);
        Client client = cluster.client(name);
        members.add(
                new Member(new TupleReferenceModel.User(name, client.session()), client, new TupleSpace(client, "s")));
    }

    private void step(Member member) {
        List<Operation> operations = new ArrayList<>();
        List<Act> acts = new ArrayList<>();
        List<Boolean> required = new ArrayList<>();
        for (int left = random.nextBoolean() ? 1 : 1 + random.nextInt(5); left > 0; left--) {
            Both both = operation(member.user);
            required.add(random.nextInt(8) == 0);
            operations.add(required.get(acts.size()) ? both.operation.required() : both.operation);
            acts.add(both.act);
        }
        List<Result> expected;
        try {
            expected = model.atomically(acts, required);
        } catch (QuorateException failure) {
            assertThatThrownBy(() -> member.space.atomically(operations)).isInstanceOf(failure.getClass());
            return;
        }
        Outcome outcome = member.space.atomically(operations);
        int last = expected.size() - 1;
        assertThat(outcome.applied())
                .isEqualTo(!required.get(last) || expected.get(last).succeeded());
        for (int i = 0; i <= last; i++) {
            assertThat(outcome.succeeded(i)).isEqualTo(expected.get(i).succeeded());
            assertThat(outcome.number(i)).isEqualTo(expected.get(i).number());
            assertThat(outcome.tuples(i)).isEqualTo(tuples(expected.get(i)));
        }
    }

    private Both operation(TupleReferenceModel.User user) {
        List<Object> wanted = fields(true);
        Pattern pattern = Pattern.of(wanted.toArray());
        int amount = 1 + random.nextInt(random.nextBoolean() ? 2 : 40);
        return switch (random.nextInt(loans.isEmpty() ? 11 : 14)) {
            case 0, 1 ->
                new Both(
                        Operation.rdAll(pattern, amount),
                        m -> TupleReferenceModel.showing(m.visible(user, wanted, false, amount), 0));
            case 2 -> new Both(Operation.inAll(pattern, amount), m -> m.take(user, wanted, amount));
            case 3 ->
                new Both(Operation.count(pattern), m -> {
                    int count = m.visible(user, wanted, false, 9999).size();
                    return new Result(count > 0, count, List.of());
                });
            case 4 ->
                new Both(
                        Operation.absent(pattern),
                        m -> new Result(m.matching(wanted).isEmpty(), 0, List.of()));
            case 5 -> new Both(Operation.renew(pattern, ticks(amount)), m -> m.renew(user, wanted, amount));
            case 6, 7, 8, 9, 10 -> insertion(user, wanted);
            default -> onLoan(user, loans.get(Math.max(0, loans.size() - 1 - random.nextInt(4))));
        };
    }

    private Both insertion(TupleReferenceModel.User user, List<Object> wanted) {
        List<Object> fields = fields(false);
        long ttl = random.nextInt(3) == 0 ? 1 + random.nextInt(40) : 0;
        long session = random.nextInt(5) == 0 ? user.session() : 0;
        List<String> readers = random.nextInt(6) == 0 ? List.of(pick(NAMES)) : null;
        List<String> takers = random.nextInt(6) == 0 ? List.of(pick(NAMES)) : null;
        Terms terms = ttl == 0 ? Terms.PLAIN : Terms.PLAIN.ttl(ticks(ttl));
        terms = session == 0 ? terms : terms.endingWithSession();
        terms = takers == null ? terms : terms.takers(takers.get(0));
        terms = readers == null ? terms : terms.readers(readers.get(0));
        Act out = m -> m.out(fields, readers, takers == null ? readers : takers, session, ttl);
        Tuple tuple = Tuple.of(fields.toArray());
        Pattern pattern = Pattern.of(wanted.toArray());
        return switch (random.nextInt(5)) {
            case 0 ->
                new Both(
                        Operation.cas(pattern, tuple, terms),
                        m -> m.matching(wanted).isEmpty() ? out.on(m) : Result.NOTHING);
            case 1 -> new Both(Operation.replace(pattern, tuple, terms), m -> m.replace(user, wanted, out));
            default -> new Both(Operation.out(tuple, terms), out);
        };
    }

    private Both onLoan(TupleReferenceModel.User user, Loan loan) {
        long number = loan.number();
        return switch (random.nextInt(3)) {
            case 0 -> new Both(Operation.consume(loan), m -> m.onLoan(user, number, item -> null));
            case 1 ->
                new Both(Operation.giveBack(loan), m -> m.onLoan(user, number, item -> item.with(item.due(), null)));
            default ->
                new Both(
                        Operation.extend(loan),
                        m -> m.onLoan(
                                user,
                                number,
                                item -> item.with(
                                        item.due(),
                                        new TupleReferenceModel.Lent(
                                                number,
                                                user.name(),
                                                item.lent().session(),
                                                m.now + loan.leaseMillis / ticks(1).toMillis()))));
        };
    }

    private void await(Member member) {
        TupleReferenceModel.User user = member.user;
        List<Object> wanted = fields(true);
        Pattern pattern = Pattern.of(wanted.toArray());
        int ticks = random.nextInt(60);
        Duration timeout = ticks(ticks);
        int amount = 1 + random.nextInt(4);
        Wait<?> handle;
        Act act;
        switch (random.nextInt(4)) {
            case 3 -> {
                handle = member.space.submitAwaitCount(pattern, amount, timeout);
                act = m -> new Result(m.visible(user, wanted, false, amount).size() == amount, 0, List.of());
            }
            case 0 -> {
                handle = member.space.submitRd(pattern, amount, timeout);
                act = m -> {
                    List<TupleReferenceModel.Item> found = m.visible(user, wanted, false, amount);
                    return found.size() < amount ? Result.NOTHING : TupleReferenceModel.showing(found, 0);
                };
            }
            case 1 -> {
                handle = member.space.submitIn(pattern, timeout);
                act = m -> m.take(user, wanted, 1);
            }
            default -> {
                handle = member.space.submitBorrow(pattern, ticks(7L * amount), timeout);
                act = m -> m.borrow(user, wanted, 7L * amount);
            }
        }
        Pending wait = new Pending(model.await(user, ticks, act), handle, member);
        if (!isOver(wait)) {
            pending.add(wait);
        }
    }

    private void checkWaits() {
        for (Pending wait : List.copyOf(pending)) {
            if (isOver(wait)) {
                pending.remove(wait);
                served += wait.expected.result.succeeded() ? 1 : 0;
            }
        }
    }

    private boolean isOver(Pending wait) {
        Result expected = wait.expected.result;
        assertThat(wait.handle.result().isDone()).isEqualTo(expected != null);
        if (expected == null) {
            return false;
        }
        Object result = wait.handle.result().join();
        if (result instanceof Boolean reached) {
            assertThat(reached).isEqualTo(expected.succeeded());
            return true;
        }
        List<?> found = result instanceof Optional<?> one ? one.stream().toList() : (List<?>) result;
        if (!found.isEmpty() && found.get(0) instanceof Loan loan) {
            assertThat(loan.number()).isEqualTo(expected.number());
            loans.add(loan);
            found = List.of(loan.tuple());
        }
        assertThat(found).isEqualTo(tuples(expected));
        return true;
    }

    /** The model's unit of time is long, since a client takes a loan for late by its machine's clock, which the test cannot stop. */
    private static Duration ticks(long count) {
        return Duration.ofSeconds(count);
    }

    private static List<Tuple> tuples(Result result) {
        return result.tuples().stream()
                .map(fields -> Tuple.of(fields.toArray()))
                .toList();
    }

    private List<Object> fields(boolean wildcards) {
        List<Object> fields = new ArrayList<>();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            fields.add(wildcards && random.nextBoolean() ? Pattern.ANY : pick(fields.isEmpty() ? FIRST : OTHERS));
        }
        return fields;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
