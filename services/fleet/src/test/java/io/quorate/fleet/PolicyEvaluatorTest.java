package io.quorate.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.ReplicaStatus.State;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PolicyEvaluatorTest {
    private static final Instant START = Instant.EPOCH;
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final Map<Integer, Row> rows = new TreeMap<>();

    @BeforeEach
    void fourMembers() {
        IntStream.range(0, 4).forEach(id -> set(id, State.VOTING, ""));
    }

    @Test
    void aLiarIsReplacedAtOnceAndALearnerIsLeftAlone() {
        PolicyEvaluator evaluator = new PolicyEvaluator(Policy.REPLACE_LIARS.replacingAfterDownFor(MINUTE));
        rows.put(9, new Row(9, false, State.DOWN, ""));
        assertThat(next(evaluator, 0)).isEmpty();
        assertThat(next(evaluator, 600)).isEmpty();

        set(2, State.VOTING, "it signed twice");
        assertThat(next(evaluator, 601)).isEqualTo("add, remove 2");
    }

    @Test
    void onlyAMemberThatStaysDownIsReplaced() {
        PolicyEvaluator evaluator = new PolicyEvaluator(Policy.REPLACE_LIARS.replacingAfterDownFor(MINUTE));
        set(1, State.DOWN, "");
        assertThat(next(evaluator, 0)).isEmpty();
        set(1, State.RECOVERING, "");
        assertThat(next(evaluator, 59)).isEmpty();
        set(1, State.DOWN, "");
        assertThat(next(evaluator, 61)).isEmpty();
        assertThat(next(evaluator, 121)).isEqualTo("add, remove 1");
    }

    @Test
    void timeWithoutAQuorumCountsAgainstNobody() {
        PolicyEvaluator evaluator = new PolicyEvaluator(Policy.REPLACE_LIARS.replacingAfterDownFor(MINUTE));
        set(1, State.DOWN, "");
        set(2, State.DOWN, "");
        assertThat(next(evaluator, 0)).isEmpty();
        assertThat(next(evaluator, 600)).isEmpty();
        set(1, State.VOTING, "");
        assertThat(next(evaluator, 601)).isEmpty();
    }

    @Test
    void theOldestIsRejuvenatedAtEvenIntervalsEvenIfItLeads() {
        PolicyEvaluator evaluator = new PolicyEvaluator(Policy.REPLACE_LIARS.rejuvenatingEvery(MINUTE));
        assertThat(next(evaluator, 14)).isEmpty();
        assertThat(next(evaluator, 15)).isEqualTo("add, remove 0");
    }

    @Test
    void aGroupThatIsTooLargeLosesTheUnwellFirstAndItsLeaderLast() {
        assertThat(next(new PolicyEvaluator(Policy.REPLACE_LIARS.keepingSize(5)), 0))
                .isEqualTo("add");
        set(4, State.VOTING, "");
        PolicyEvaluator evaluator = new PolicyEvaluator(Policy.REPLACE_LIARS.keepingSize(4));
        assertThat(next(evaluator, 0)).isEqualTo("remove 1");
        set(3, State.LEARNING, "");
        assertThat(next(evaluator, 0)).isEqualTo("remove 3");
    }

    private void set(int id, State state, String evidence) {
        rows.put(id, new Row(id, true, state, evidence));
    }

    private String next(PolicyEvaluator evaluator, int seconds) {
        return evaluator
                .next(new Status(0, 1, 3, 0, 0, 1, List.copyOf(rows.values())), START.plusSeconds(seconds), START)
                .map(move -> Stream.concat(
                                Stream.of("add").filter(word -> move.adds()),
                                move.leaving().map(row -> "remove " + row.id()).stream())
                        .collect(Collectors.joining(", ")))
                .orElse("");
    }

    private record Status(
            long view, int f, int quorum, long regency, int leader, int serviceVersion, List<ReplicaStatus> replicas)
            implements ClusterStatus {
        @Override
        public boolean isQuorum(Collection<Integer> ids) {
            return ids.size() >= quorum;
        }

        @Override
        public Optional<Duration> roundTrip(int from, int to) {
            return Optional.empty();
        }

        @Override
        public List<Integer> heavy() {
            return List.of();
        }
    }

    private record Row(
            int id,
            boolean hasVote,
            State state,
            String evidence,
            String fingerprint,
            String host,
            int port,
            long decided,
            long executed,
            long checkpoint,
            int serviceVersion,
            String note)
            implements ReplicaStatus {
        Row(int id, boolean hasVote, State state, String evidence) {
            this(id, hasVote, state, evidence, "key", "host", 1 + id, 0, 0, 0, 1, "");
        }
    }
}
