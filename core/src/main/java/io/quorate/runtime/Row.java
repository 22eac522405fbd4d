package io.quorate.runtime;

import io.quorate.ReplicaStatus;
import io.quorate.message.ReplyMessage;
import io.quorate.settings.Text;

/** One replica's status. */
record Row(int id, ReplicaStatus.State state, long decided, long executed, long checkpoint, String note)
        implements ReplicaStatus {
    static Row of(int id, ReplyMessage.StatusReport report) {
        State state = switch (report.standing()) {
            case STARTING, RECOVERING -> State.RECOVERING;
            case LEARNING -> State.LEARNING;
            case VOTING -> State.VOTING;
        };
        return new Row(
                id, state, report.decided(), report.executed(), report.checkpoint(), Text.printable(report.note()));
    }

    static Row down(int id, String note) {
        return new Row(id, State.DOWN, 0, 0, 0, note);
    }
}
