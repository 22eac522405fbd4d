package io.quorate.runtime.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.ClusterStatus;
import io.quorate.FaultModel;
import io.quorate.ReplicaStatus;
import io.quorate.crypto.Digest;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ParticipationState;
import io.quorate.message.ReplyMessage.StatusReport;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClusterStatusReportTest {
    private static final View VIEW = View.first(
            FaultModel.BYZANTINE,
            Stream.of(5, 9, 12, 40)
                    .map(id -> new Member(id, "a.invalid", id, Digest.ZERO, new byte[32]))
                    .toList());

    private static StatusReport report(long regency, String note) {
        return new StatusReport(
                1, ParticipationState.VOTING, 0, regency, 0, 0, 0, 1, note, List.of(), false, List.of());
    }

    @Test
    void oneReplicaCanNeitherNameTheLeaderNorWriteToTheTerminal() {
        ClusterStatus status = ClusterStatusReport.of(
                VIEW,
                Map.of(5, report(99, "a\u001b[2J\r\nb\u202e"), 9, report(1, ""), 12, report(1, "")),
                id -> "gone",
                List.of());
        assertThat(status.regency()).isEqualTo(1);
        assertThat(status.leader()).isEqualTo(9);
        assertThat(status.replicas()).extracting(ReplicaStatus::note).containsExactly("a [2J b", "", "", "gone");
    }
}
