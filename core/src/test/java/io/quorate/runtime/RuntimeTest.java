package io.quorate.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Cluster;
import io.quorate.ClusterStatus;
import io.quorate.DeniedException;
import io.quorate.FaultModel;
import io.quorate.QuorateException;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.UnavailableException;
import io.quorate.crypto.Digest;
import io.quorate.identity.Expiry;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.message.RoundTrip;
import io.quorate.message.Standing;
import io.quorate.transport.Setback;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RuntimeTest {
    private static final View VIEW = View.first(
            FaultModel.BYZANTINE,
            Stream.of(5, 9, 12, 40)
                    .map(id -> new Member(id, "a.invalid", id, Digest.ZERO, new byte[32]))
                    .toList());

    private static StatusReport report(long regency, String note) {
        return new StatusReport(1, Standing.VOTING, 0, regency, 0, 0, 0, 1, note, List.of(), false, List.of());
    }

    @Test
    void withoutTheDurabilityModuleNothingFallsBackToMemory(@TempDir Path directory) {
        Cluster cluster = Cluster.builder().replica(0, "127.0.0.1", 12_000).build();
        Replica.Builder replica =
                Replica.builder().credentials(cluster.replica(0)).dataDirectory(directory);
        assertThatThrownBy(replica::format).hasMessageContaining("quorate-durability");
        assertThatThrownBy(() -> cluster.writeTo(directory)).hasMessageContaining("quorate-durability");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void oneReplicaCanNeitherNameTheLeaderNorWriteToTheTerminal() {
        ClusterStatus status = Overview.of(
                VIEW,
                Map.of(5, report(99, "a\u001b[2J\r\nb\u202e"), 9, report(1, ""), 12, report(1, "")),
                id -> "gone",
                List.of());
        assertThat(status.regency()).isEqualTo(1);
        assertThat(status.leader()).isEqualTo(9);
        assertThat(status.replicas()).extracting(ReplicaStatus::note).containsExactly("a [2J b", "", "", "gone");
    }

    /** Replicas 9, 12 and 40 are 20 ms apart, and measure 200 ms to the leader, replica 5. */
    private static Overview surveyed(int claimOfLeader, List<Integer> answering) {
        Map<Integer, StatusReport> reports = new TreeMap<>();
        for (int from : answering) {
            List<RoundTrip> trips = VIEW.ids().stream()
                    .map(to -> new RoundTrip(to, from == 5 ? claimOfLeader : to == 5 ? 200 : 20))
                    .toList();
            reports.put(from, new StatusReport(1, Standing.VOTING, 0, 0, 0, 0, 0, 1, "", List.of(), from == 5, trips));
        }
        return Overview.of(VIEW, reports, id -> "gone", List.of());
    }

    @Test
    void aReplicaGainsNothingByClaimingToBeNearerThanItIsMeasured() {
        Advice honest = Advice.of(surveyed(200, VIEW.ids()));
        assertThat(honest.leader()).isNotEqualTo(5);
        assertThat(honest.commandLatency()).hasMillis(50);
        assertThat(Advice.of(surveyed(0, VIEW.ids()))).isEqualTo(honest);
    }

    @Test
    void aPredictionNeedsAllButF() {
        assertThat(Advice.of(surveyed(0, List.of(9, 12, 40))).presentCommandLatency())
                .isEmpty();
        assertThatThrownBy(() -> Advice.of(surveyed(0, List.of(9, 12)))).isInstanceOf(UnavailableException.class);
    }

    @Test
    void aClientIsCutOffOnlyOnceItHasFailedToConnectToAQuorum() {
        Reach reach = new Reach(
                VIEW, new Expiry("ada", Instant.MAX), new Lookup(List.of(), new Genesis(VIEW, new byte[0], null)));
        reach.onSetback(9, new Setback("nothing listens there", false, false));
        reach.onLink(12, false);
        assertThat(reach.isCutOff()).isFalse();
        reach.onSetback(12, new Setback("nothing listens there", false, false));
        assertThat(reach.isCutOff()).isTrue();
        reach.onLink(9, true);
        assertThat(reach.isCutOff()).isFalse();
    }

    @Test
    void aCallThatMayHaveRunIsNeverCalledDenied() {
        Reach reach = new Reach(
                VIEW, new Expiry("ada", Instant.MAX), new Lookup(List.of(), new Genesis(VIEW, new byte[0], null)));
        reach.onSetback(9, new Setback("it belongs to another cluster", true, true));
        assertThat(reach.explain(new UnavailableException("Late.", false))).isInstanceOf(UnavailableException.class);
        reach.onSetback(12, new Setback("it belongs to another cluster", true, true));
        assertThat(reach.explain(new UnavailableException("Late.", false))).isInstanceOf(DeniedException.class);
        assertThat(reach.explain(new UnavailableException("Late.", true)))
                .matches(QuorateException::mayHaveRun)
                .hasMessageContaining("another cluster");
        assertThat(reach.explain(new UnavailableException("Late", true)))
                .hasMessageStartingWith("Late. Replica 9, 12: ");
    }

    @Test
    void aRequestLargerThanTheRoomFitsAlone() {
        Room room = new Room();
        int weight = Room.weight(new byte[Room.BYTES + 1]);
        assertThat(room.tryTake(weight)).isTrue();
        assertThat(room.tryTake(1)).isFalse();
        room.giveBack(1, weight);
        assertThat(room.tryTake(1)).isTrue();
    }
}
