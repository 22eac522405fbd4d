package io.quorate.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage.AskAudit;
import io.quorate.message.ReplyMessage.AuditReport;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import java.util.List;
import org.junit.jupiter.api.Test;

class InquiryTest {
    private static final long START = 5000;
    private static final long LATER = START + Inquiry.REPEAT_MILLIS;

    @Test
    void aReplicaThatDroppedTheQuestionIsAskedAgainUntilItAnswers() {
        Inquiry<AuditReport> inquiry = new Inquiry<>(new AskAudit(7, 1), AuditReport.class, report -> report.id() == 7);
        inquiry.begin(List.of(0, 1, 2), START + 60_000, 60_000);
        inquiry.onAsked(START);
        inquiry.onMessage(0, new AuditReport(7, null, 0), START);
        inquiry.onUnreachable(2);

        assertThat(inquiry.overdue(LATER - 1)).isEmpty();
        assertThat(inquiry.overdue(LATER)).containsExactly(1);
        assertThat(inquiry.overdue(LATER + 1)).isEmpty();
        assertThat(inquiry.overdue(LATER + Inquiry.REPEAT_MILLIS)).containsExactly(1);

        inquiry.onMessage(1, new AuditReport(7, null, 0), LATER + Inquiry.REPEAT_MILLIS);
        assertThat(inquiry.settle(LATER + Inquiry.REPEAT_MILLIS, 0)).isTrue();
    }

    @Test
    void aChunkIsAskedForOnce() {
        Inquiry<Chunk> inquiry = new Inquiry<>(new FetchChunk(Digest.ZERO, 0), Chunk.class, chunk -> true);
        inquiry.begin(List.of(0), START + 60_000, 0);
        inquiry.onAsked(START);

        assertThat(inquiry.overdue(LATER)).isEmpty();
    }
}
