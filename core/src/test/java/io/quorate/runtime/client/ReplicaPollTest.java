package io.quorate.runtime.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage.AskAudit;
import io.quorate.message.ReplyMessage.AuditReport;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaPollTest {
    private static final long START = 5000;
    private static final long LATER = START + ReplicaPoll.REPEAT_MILLIS;

    @Test
    void aReplicaThatDroppedTheQuestionIsAskedAgainUntilItAnswers() {
        ReplicaPoll<AuditReport> poll =
                new ReplicaPoll<>(new AskAudit(7, 1), AuditReport.class, report -> report.id() == 7);
        poll.begin(List.of(0, 1, 2), START + 60_000, 60_000);
        poll.onAsked(START);
        poll.onMessage(0, new AuditReport(7, null, 0), START);
        poll.onUnreachable(2);

        assertThat(poll.overdue(LATER - 1)).isEmpty();
        assertThat(poll.overdue(LATER)).containsExactly(1);
        assertThat(poll.overdue(LATER + 1)).isEmpty();
        assertThat(poll.overdue(LATER + ReplicaPoll.REPEAT_MILLIS)).containsExactly(1);

        poll.onMessage(1, new AuditReport(7, null, 0), LATER + ReplicaPoll.REPEAT_MILLIS);
        assertThat(poll.settle(LATER + ReplicaPoll.REPEAT_MILLIS, 0)).isTrue();
    }

    @Test
    void aChunkIsAskedForOnce() {
        ReplicaPoll<Chunk> poll = new ReplicaPoll<>(new FetchChunk(Digest.ZERO, 0), Chunk.class, chunk -> true);
        poll.begin(List.of(0), START + 60_000, 0);
        poll.onAsked(START);

        assertThat(poll.overdue(LATER)).isEmpty();
    }
}
