package io.quorate.runtime;

import io.quorate.ReplicaStatus;
import io.quorate.ReplicaStatus.State;
import io.quorate.chain.Equivocation;
import io.quorate.message.ReplyMessage;
import io.quorate.settings.Text;
import java.util.List;

/** One replica's status. */
record Row(
        int id, ReplicaStatus.State state, long decided, long executed, long checkpoint, String note, String evidence)
        implements ReplicaStatus {
    /** The evidence must be proven, and may be against anyone. */
    static Row of(int id, ReplyMessage.StatusReport report, List<Equivocation> evidence) {
        State state = switch (report.standing()) {
            case STARTING, RECOVERING -> State.RECOVERING;
            case LEARNING -> State.LEARNING;
            case VOTING -> State.VOTING;
        };
        return new Row(
                id,
                state,
                report.decided(),
                report.executed(),
                report.checkpoint(),
                Text.printable(report.note()),
                against(id, evidence));
    }

    private static String against(int id, List<Equivocation> evidence) {
        return evidence.stream()
                .filter(proof -> proof.culprit() == id)
                .map(Equivocation::describe)
                .findFirst()
                .orElse("");
    }

    static Row down(int id, String note, List<Equivocation> evidence) {
        return new Row(id, State.DOWN, 0, 0, 0, note, against(id, evidence));
    }
}
