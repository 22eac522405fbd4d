package io.quorate.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.FaultModel;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.protocol.vote.ClusterFixture;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How weights enter a view, and leave it. */
class QuorumWeightsTest {
    private static Member member(int id) {
        return new Member(
                id,
                "host" + id,
                1,
                Digest.of(new byte[] {(byte) id}),
                ClusterFixture.key(id).publicPart());
    }

    private static View view(FaultModel model, int n) {
        return View.first(
                model, IntStream.range(0, n).mapToObj(QuorumWeightsTest::member).toList());
    }

    private static ViewAmendment weigh(Integer... heavy) {
        return new ViewAmendment.Weigh(new ViewAmendment.None(), List.of(heavy));
    }

    private final View eight = weigh(7, 1, 2, 3).applyTo(view(FaultModel.BYZANTINE, 8));

    @Test
    void onlyTwoFDifferentMembersOfAByzantineViewMayBeHeavy() {
        View five =
                view(FaultModel.BYZANTINE, 5).with(view(FaultModel.BYZANTINE, 5).members(), List.of(member(5)));
        assertThat(weigh(4, 0).objection(five)).isNull();
        assertThat(weigh().objection(five)).isNull();
        for (ViewAmendment wrong : List.of(weigh(0), weigh(0, 0), weigh(0, 1, 2), weigh(0, 5), weigh(0, 9))) {
            assertThat(wrong.objection(five)).contains("2f = 2 different members");
            assertThatThrownBy(() -> ByteReader.whole(wrong.applyTo(five).toBytes(), View::decode))
                    .hasMessageContaining("weights");
        }
        assertThat(weigh(0, 1).objection(view(FaultModel.CRASH, 4))).contains("Byzantine");
        assertThat(weigh(0, 1).objection(five.withF(0))).contains("f >= 1");
    }

    @Test
    void aChangeOfNOrFEndsThemUnlessItGivesNewOnes() {
        assertThat(new ViewAmendment.Remove(0).applyTo(eight).heavy()).isEmpty();
        assertThat(new ViewAmendment.SetF(1).applyTo(eight).heavy()).isEmpty();
        assertThat(eight.promoting(member(8)).heavy()).isEmpty();
        ViewAmendment both = new ViewAmendment.Weigh(new ViewAmendment.SetF(1), List.of(4, 5));
        assertThat(both.objection(eight)).isNull();
        assertThat(both.applyTo(eight).heavy()).containsExactly(4, 5);
        assertThat(new ViewAmendment.Weigh(new ViewAmendment.Remove(7), eight.heavy()).objection(eight))
                .isNotNull();
    }

    @Test
    void everyOtherChangeKeepsThem() throws MalformedException {
        for (ViewAmendment other : List.of(
                new ViewAmendment.Enlist(member(8)),
                new ViewAmendment.Enlist(member(7).at("elsewhere", 2)),
                new ViewAmendment.Remove(99),
                new ViewAmendment.SetF(2),
                new ViewAmendment.Upgrade(2))) {
            View next = other.applyTo(eight).renewed(9, 0);
            assertThat(ByteReader.whole(next.toBytes(), View::decode).heavy()).containsExactly(1, 2, 3, 7);
        }
    }

    @Test
    void weighingsDoNotNest() throws MalformedException {
        assertThat(ByteReader.whole(weigh(1, 0).toBytes(), ViewAmendment::decode))
                .isEqualTo(weigh(0, 1));
        assertThatThrownBy(() ->
                        ByteReader.whole(new ViewAmendment.Weigh(weigh(), List.of()).toBytes(), ViewAmendment::decode))
                .isInstanceOf(MalformedException.class);
    }
}
