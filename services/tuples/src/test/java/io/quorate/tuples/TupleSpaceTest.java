package io.quorate.tuples;

import static io.quorate.tuples.Pattern.ANY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.SoloCluster;
import io.quorate.tuples.service.Policy;
import io.quorate.tuples.service.Trigger;
import io.quorate.tuples.service.TupleSpaceService;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;

/** What the model leaves out: limits, rights over spaces, policies, triggers and bad input. */
class TupleSpaceTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Pattern PAIRS = Pattern.of(ANY, ANY);

    /** Each may vote once, and only as itself. */
    private static final Policy BALLOT = (attempt, space) -> attempt.action() == Policy.Action.READ
            || (attempt.action() == Policy.Action.INSERT
                    && attempt.onPlainTerms()
                    && attempt.tuple().orElseThrow().getString(0).equals(attempt.caller())
                    && space.count(Pattern.of(attempt.caller(), ANY)) == 0);

    /** With the trigger below, only one tuple is ever taken. */
    private static final Policy RATION = (attempt, space) ->
            attempt.action() != Policy.Action.TAKE || space.count(Pattern.of("gone", ANY, ANY)) == 0;

    private static final Trigger MOURN = (change, space) -> change.removed().ifPresent(gone -> {
        space.out(Tuple.of("gone", gone.getString(0), change.caller().orElse("time")));
        if (gone.getLong(1) < 0) {
            throw new ServiceException("It is negative");
        }
    });

    private final SoloCluster<TupleSpaceService> cluster = SoloCluster.of(
            () -> new TupleSpaceService(Map.of("ballot", BALLOT, "ration", RATION), Map.of("mourn", MOURN)));
    private final Client ada = cluster.client("ada");
    private final Client bob = cluster.client("bob");
    private final TupleSpace space = new TupleSpace(ada);
    private final Spaces spaces = new Spaces(ada);

    private TupleSpace made(SpaceRules rules) {
        assertThat(spaces.create("s", rules)).isTrue();
        return new TupleSpace(ada, "s");
    }

    private static void fails(Class<? extends Exception> type, String message, ThrowableAssert.ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(type).hasMessageContaining(message);
    }

    @Test
    void fieldsComeBackAsTheyWereAndBadOnesAreNamed() {
        space.out(Tuple.of("né\uD83D\uDE00", 7, -0.0, true, new byte[] {-1}, ""));
        Tuple found =
                space.rdp(Pattern.of(ANY, 7L, ANY, ANY, new byte[] {-1}, "")).orElseThrow();
        assertThat(found.fields()).containsExactly("né\uD83D\uDE00", 7L, -0.0, true, new byte[] {-1}, "");
        assertThat(space.rdp(Pattern.of(ANY, ANY, 0.0, ANY, ANY, ANY))).isEmpty();

        fails(IllegalArgumentException.class, "Field 2 is a wildcard", () -> Tuple.of(1, ANY));
        fails(IllegalArgumentException.class, "Field 1 is null", () -> Pattern.of(null, 1));
        fails(IllegalArgumentException.class, "Field 1 has half", () -> Tuple.of("\uD83D"));
        fails(
                RefusedException.class,
                "32 fields",
                () -> Tuple.of(Collections.nCopies(33, 1).toArray()));
        fails(RefusedException.class, "1048576 bytes", () -> Tuple.of(new byte[1 << 20], 1));
    }

    @Test
    void theWidestTupleIsFoundByItsLastField() {
        Object[] fields = Collections.nCopies(32, ANY).toArray();
        fields[31] = 31;
        Wait<Optional<Tuple>> wait = space.submitIn(Pattern.of(fields), HOUR);
        space.out(Tuple.of(IntStream.range(0, 32).boxed().toArray()));
        assertThat(wait.result().join().orElseThrow().getLong(31)).isEqualTo(31);
    }

    @Test
    void aRequestThatIsCutOrAlteredFailsClearlyAndChangesNothingUnlessItIsStillValid() {
        TupleOperation op = Operation.cas(
                        PAIRS, Tuple.of("é", 1.5), Terms.PLAIN.readers("ada").ttl(HOUR))
                .op;
        byte[] valid = new TupleRequest.RunOperations("default", List.of(Operation.out(Tuple.of(1)).op, op)).toBytes();
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            byte[] request =
                    Arrays.copyOf(valid, random.nextInt(4) == 0 ? random.nextInt(valid.length) + 1 : valid.length);
            request[random.nextInt(request.length)] = (byte) (random.nextBoolean() ? 0xff : random.nextInt());
            cluster.restart();
            byte[] before = cluster.snapshot();
            try {
                ada.invoke(request);
                space.inAll(Pattern.of(ANY), 9);
            } catch (QuorateException e) {
                assertThat(e).hasMessageNotContaining("threw");
                assertThat(cluster.snapshot()).isEqualTo(before);
            }
        }
    }

    @Test
    void aFullSpaceRefusesInsertsWholeAndStillGivesUpTuples() {
        TupleSpace small = made(SpaceRules.OPEN.withMaxBytes(1000));
        small.out(Tuple.of("a", 1));
        fails(
                RefusedException.class,
                "'s' is full",
                () -> small.outAll(List.of(Tuple.of("b", 2), Tuple.of("c", 3)), Terms.PLAIN));
        assertThat(small.count(PAIRS)).isEqualTo(1);

        fails(DeniedException.class, "administrator", () -> spaces.setCapacity(0));
        cluster.administer(new TupleRequest.SetCapacity(0).toBytes());
        fails(RefusedException.class, "spaces are full", () -> space.out(Tuple.of(1)));
        assertThat(small.inp(PAIRS)).isPresent();
        assertThat(spaces.list()).allMatch(each -> each.bytes() == 0);
    }

    @Test
    void anAnswerThatIsTooLargeTakesNothingAndAScanReadsItAll() {
        List<Tuple> large = IntStream.range(0, 100)
                .mapToObj(i -> Tuple.of(i, new byte[100_000]))
                .toList();
        space.outAll(large, Terms.PLAIN);
        fails(RefusedException.class, "ask for fewer", () -> space.inAll(PAIRS, 100));
        assertThat(space.scan(PAIRS)).containsExactlyElementsOf(large);
    }

    @Test
    void aTakePastTheClientsOwnLimitLosesNothing() throws InterruptedException {
        try (LocalCluster real =
                        LocalCluster.builder(TupleSpaceService::new).replicas(1).start();
                Client narrow = Client.builder()
                        .directory(real.directory().resolve("client"))
                        .set("request.max-bytes", "1KiB")
                        .timeout(Duration.ofSeconds(60))
                        .connect()) {
            TupleSpace wide = new TupleSpace(real.client().withTimeout(Duration.ofSeconds(60)));
            TupleSpace taker = new TupleSpace(narrow);
            Wait<Optional<Tuple>> wait = taker.submitIn(PAIRS, HOUR);
            taker.out(Tuple.of("the wait is parked"));
            wide.out(Tuple.of(1, new byte[5000]));

            assertThatThrownBy(wait.result()::join).hasMessageContaining("request.max-bytes");
            fails(ServiceException.class, "request.max-bytes", () -> taker.inp(PAIRS));
            assertThat(wide.in(PAIRS, Duration.ZERO)).isPresent();
        }
    }

    @Test
    void aWaiterGetsTheOldestOfTheLoansThatEndTogether() throws InterruptedException {
        space.outAll(List.of(Tuple.of("old", 1), Tuple.of("new", 2)), Terms.PLAIN);
        assertThat(space.borrow(Pattern.of("new", ANY), HOUR, HOUR)).isPresent();
        assertThat(space.borrow(Pattern.of("old", ANY), HOUR, HOUR)).isPresent();
        Wait<Optional<Tuple>> wait = new TupleSpace(bob).submitIn(PAIRS, HOUR);
        ada.close();
        assertThat(wait.result().join()).contains(Tuple.of("old", 1));
    }

    @Test
    void anInterruptedTakerTakesNothing() {
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> space.in(PAIRS, HOUR)).isInstanceOf(InterruptedException.class);
        space.out(Tuple.of(1, 2));
        assertThat(space.count(PAIRS)).isEqualTo(1);
    }

    @Test
    void onlyInsertersInsertOnlyOwnersDeleteAndWaitersHearOfIt() {
        TupleSpace own = made(SpaceRules.OPEN.withInserters("ada"));
        TupleSpace others = new TupleSpace(bob, "s");
        own.out(Tuple.of("a", 1), Terms.PLAIN.ttl(HOUR));
        fails(DeniedException.class, "bob may not insert", () -> others.replace(PAIRS, Tuple.of("b", 1)));
        fails(DeniedException.class, "bob may not insert", () -> others.atomically(Operation.absent(PAIRS)));
        fails(DeniedException.class, "does not own", () -> new Spaces(bob).delete("s"));
        fails(DeniedException.class, "does not own", () -> new Spaces(bob).configure("s", SpaceRules.OPEN));
        fails(DeniedException.class, "does not own", () -> spaces.configure("default", SpaceRules.OPEN));
        assertThat(new Spaces(bob).create("s", SpaceRules.OPEN)).isFalse();
        Wait<Optional<Tuple>> wait = others.submitRd(Pattern.of(1), HOUR);

        assertThat(spaces.delete("s")).isTrue();

        assertThatThrownBy(wait.result()::join).hasMessageContaining("was deleted");
        fails(ServiceException.class, "no space 's'", () -> own.count(PAIRS));
        cluster.advance(HOUR.plus(HOUR));
        cluster.administer(new TupleRequest.SetCreators(AllowList.of("bob")).toBytes());
        fails(DeniedException.class, "may not make", () -> spaces.create("s", SpaceRules.OPEN));
    }

    @Test
    void casIsExclusiveBetweenUsersWhoCannotSeeEachOthersTuples() {
        assertThat(cluster.service().mayBackUp("bob")).isTrue();
        assertThat(space.cas(Pattern.of("owner", ANY), Tuple.of("owner", "ada"), Terms.PLAIN.readers("ada")))
                .isTrue();
        TupleSpace others = new TupleSpace(bob);

        assertThat(others.count(PAIRS)).isZero();
        assertThat(others.cas(Pattern.of("owner", ANY), Tuple.of("owner", "bob")))
                .isFalse();
        assertThat(cluster.service().mayBackUp("bob")).isFalse();
    }

    @Test
    void aPolicyJudgesEveryOperationAndMustBeInstalled() {
        fails(ServiceException.class, "No policy 'x'", () -> spaces.create("s", SpaceRules.OPEN.withPolicy("x")));
        TupleSpace votes = made(SpaceRules.OPEN.withPolicy("ballot"));
        for (Terms sly : List.of(Terms.PLAIN.ttl(HOUR), Terms.PLAIN.endingWithSession(), Terms.PLAIN.readers("ada"))) {
            fails(DeniedException.class, "policy 'ballot'", () -> votes.out(Tuple.of("ada", true), sly));
        }
        fails(DeniedException.class, "policy 'ballot'", () -> votes.atomically(Operation.absent(PAIRS)));
        votes.out(Tuple.of("ada", true));
        for (Tuple cheat : List.of(Tuple.of("ada", false), Tuple.of("bob", true), Tuple.of(1, 2))) {
            fails(DeniedException.class, "policy 'ballot'", () -> votes.out(cheat));
        }
        fails(DeniedException.class, "policy 'ballot'", () -> votes.in(PAIRS, HOUR));
        assertThat(votes.count(PAIRS)).isEqualTo(1);
        fails(
                IOException.class,
                "No policy 'ballot'",
                () -> new TupleSpaceService().restore(new ByteArrayInputStream(cluster.snapshot())));
    }

    @Test
    void waitingGetsNobodyPastAPolicy() {
        TupleSpace rationed = made(SpaceRules.OPEN.withPolicy("ration").withTriggers("mourn"));
        Wait<Optional<Tuple>> first = rationed.submitIn(PAIRS, HOUR);
        Wait<Optional<Tuple>> second = rationed.submitIn(PAIRS, HOUR);
        rationed.outAll(List.of(Tuple.of("a", 1), Tuple.of("b", 1)), Terms.PLAIN);
        assertThat(first.result().join()).contains(Tuple.of("a", 1));
        assertThatThrownBy(second.result()::join).hasCauseInstanceOf(DeniedException.class);

        Wait<Optional<Tuple>> earlier = rationed.submitIn(Pattern.of("c", ANY), HOUR);
        assertThatThrownBy(earlier.result()::join).hasCauseInstanceOf(DeniedException.class);
        spaces.configure("s", SpaceRules.OPEN);
        earlier = rationed.submitIn(Pattern.of("ada", ANY), HOUR);
        spaces.configure("s", SpaceRules.OPEN.withPolicy("ballot"));
        rationed.out(Tuple.of("ada", true));
        assertThatThrownBy(earlier.result()::join).hasCauseInstanceOf(DeniedException.class);
        assertThat(rationed.count(PAIRS)).isEqualTo(2);
    }

    @Test
    void aTakerWhoseTimeRanOutDuringAnOutageIsNotGivenALoanThatEndedInIt() throws InterruptedException {
        SoloCluster<Service> outage = SoloCluster.of(TupleSpaceTest::anHourLateForTimers);
        TupleSpace jobs = new TupleSpace(outage.client("ada"));
        jobs.out(Tuple.of("job", 1));
        assertThat(jobs.borrow(PAIRS, Duration.ofSeconds(1), Duration.ZERO)).isPresent();
        Wait<Optional<Tuple>> gone = jobs.submitIn(PAIRS, Duration.ofSeconds(5));
        Wait<Optional<Tuple>> patient = jobs.submitIn(PAIRS, HOUR.plus(HOUR));
        outage.restart();
        outage.advance(Duration.ofSeconds(1));
        assertThat(gone.result().getNow(null)).isEmpty();
        assertThat(patient.result().getNow(null)).contains(Tuple.of("job", 1));
    }

    /** A solo cluster fires each timer at its moment, and one that was down fires them all at the time of its return. */
    private static Service anHourLateForTimers() {
        Service service = new TupleSpaceService();
        return proxy(Service.class, (self, method, arguments) -> {
            if (method.getName().equals("onTimer")) {
                Step step = (Step) arguments[1];
                arguments[1] = proxy(
                        Step.class,
                        (late, asked, given) ->
                                asked.getName().equals("time") ? step.time().plus(HOUR) : asked.invoke(step, given));
            }
            return method.invoke(service, arguments);
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @Test
    void aTriggerActsInTheSameStepWakesWaitersAndUndoesTheStepIfItThrows() {
        TupleSpace watched = made(SpaceRules.OPEN.withTriggers("mourn"));
        Wait<List<Tuple>> mourner = watched.submitRd(Pattern.of("gone", ANY, ANY), 2, HOUR);
        watched.submitIn(Pattern.of("a", ANY), HOUR);
        watched.out(Tuple.of("a", 1));
        watched.outAll(List.of(Tuple.of("b", -1), Tuple.of("c", 1)), Terms.PLAIN.ttl(Duration.ofSeconds(1)));
        fails(ServiceException.class, "negative", () -> watched.inAll(PAIRS, 9));
        assertThat(watched.count(PAIRS)).isEqualTo(2);

        cluster.advance(Duration.ofSeconds(1));

        assertThat(watched.count(PAIRS)).isZero();
        assertThat(mourner.result().join())
                .containsExactly(Tuple.of("gone", "a", "ada"), Tuple.of("gone", "c", "time"));
    }

    @Test
    void aSnapshotOfAnotherVersionOrCutShortIsRefused() {
        space.out(Tuple.of(1));
        space.submitIn(PAIRS, HOUR);
        byte[] whole = cluster.snapshot();
        for (int length = 0; length < whole.length; length++) {
            InputStream cut = new ByteArrayInputStream(whole, 0, length);
            assertThatThrownBy(() -> new TupleSpaceService().restore(cut)).isInstanceOf(IOException.class);
        }
        whole[11] = 3;
        fails(IOException.class, "version 3", () -> new TupleSpaceService().restore(new ByteArrayInputStream(whole)));
    }
}
