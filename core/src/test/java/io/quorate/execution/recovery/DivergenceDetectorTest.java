package io.quorate.execution.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.message.PeerMessage.Mark;
import io.quorate.message.PeerMessage.Marks;
import io.quorate.protocol.vote.ClusterFixture;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DivergenceDetectorTest {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final DivergenceDetector divergence = new DivergenceDetector(cluster.host(0), cluster.genesis.id());

    /** Each letter is a running digest, from instance 1 on; the first history is this replica's. */
    private String compare(String own, String... others) {
        marks(own).forEach(mark -> divergence.record(mark.instance(), mark.results()));
        for (int i = 0; i < others.length; i++) {
            divergence.onMarks(i + 1, new Marks(cluster.genesis.id(), marks(others[i])));
        }
        return divergence.onTick(cluster.view);
    }

    private static List<Mark> marks(String history) {
        return IntStream.range(0, history.length())
                .mapToObj(i -> new Mark(i + 1, new Digest(history.charAt(i), 0, 0, 0)))
                .toList();
    }

    @Test
    void anOutvotedReplicaSaysWhereItParted() {
        assertThat(compare("abXY", "abcd", "abc")).isEqualTo("at instance 3");
    }

    @Test
    void oneLiarOutvotesNobody() {
        assertThat(compare("abcd", "aXYZ", "abcd")).isNull();
        assertThat(divergence.deadlock()).isEmpty();
    }

    @Test
    void whenAllDifferNobodyIsOutvotedAndThatIsSaid() {
        assertThat(compare("ab", "ac", "ad", "ae")).isNull();
        assertThat(divergence.deadlock()).contains("instance 2", "not deterministic");
    }

    @Test
    void anEvenSplitOutvotesNeitherSide() {
        assertThat(compare("ab", "ab", "ac", "ac")).isNull();
        assertThat(divergence.deadlock()).isNotEmpty();
    }
}
