package io.quorate.runtime.support;

import io.quorate.ReplicaStatus;
import io.quorate.ReplicaStatus.State;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.MemoryAndClockStatus;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.text.UntrustedText;
import java.time.Duration;
import java.util.List;

/**
 * Implements {@link ReplicaStatus}. Text that a replica has sent is stripped of control characters, so that a faulty
 * replica cannot manipulate an operator's terminal.
 */
public record ReplicaStatusRow(
        int id,
        String host,
        int port,
        String fingerprint,
        boolean hasVote,
        ReplicaStatus.State state,
        long decided,
        long executed,
        long checkpoint,
        int serviceVersion,
        String service,
        String note,
        String evidence,
        MemoryAndClockStatus condition)
        implements ReplicaStatus {
    /**
     * Describes a replica that has answered. The caller must have verified the evidence, which may be against any
     * replica.
     */
    public static ReplicaStatusRow of(
            View view, Member member, ReplyMessage.StatusReport report, List<Equivocation> evidence) {
        boolean hasVote = view.member(member.id()) != null;
        State state = switch (report.standing()) {
            case STARTING, RECOVERING -> State.RECOVERING;
            case LEARNING -> State.LEARNING;
            case VOTING -> hasVote ? State.VOTING : State.LEARNING;
        };
        return new ReplicaStatusRow(
                member.id(),
                member.host(),
                member.port(),
                member.linkKey().toHex(),
                hasVote,
                state,
                report.decided(),
                report.executed(),
                report.checkpoint(),
                report.serviceVersion(),
                UntrustedText.printable(report.service()),
                UntrustedText.printable(report.note()),
                against(member.id(), evidence),
                report.condition());
    }

    public static ReplicaStatusRow down(View view, Member member, String note, List<Equivocation> evidence) {
        int id = member.id();
        boolean hasVote = view.member(id) != null;
        return new ReplicaStatusRow(
                id,
                member.host(),
                member.port(),
                member.linkKey().toHex(),
                hasVote,
                State.DOWN,
                0,
                0,
                0,
                0,
                "",
                note,
                against(id, evidence),
                MemoryAndClockStatus.UNKNOWN);
    }

    @Override
    public long memoryUsed() {
        return condition.usedBytes();
    }

    @Override
    public long memoryBudget() {
        return condition.budgetBytes();
    }

    @Override
    public long heap() {
        return condition.heapBytes();
    }

    @Override
    public Duration timeAheadOfDate() {
        return Duration.ofMillis(condition.leadMillis());
    }

    @Override
    public List<String> warnings() {
        return condition.warnings().stream().map(UntrustedText::printable).toList();
    }

    private static String against(int id, List<Equivocation> evidence) {
        return evidence.stream()
                .filter(proof -> proof.culprit() == id)
                .map(Equivocation::describe)
                .findFirst()
                .orElse("");
    }
}
