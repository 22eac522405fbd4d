package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Slot;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.message.Result;
import org.jspecify.annotations.Nullable;

/**
 * A command whose answer the service has postponed. It is kept, with its answer once there is one, until its client
 * releases it or its session ends. The service knows it by its ticket, and the client by its slot.
 */
public final class Parked {
    final long ticket;
    final Origin origin;
    final Slot slot;

    /** The encoded result, or null until the command is answered. */
    @Nullable
    Part answer;

    long answeredInstance;

    Parked(long ticket, Origin origin, Slot slot) {
        this.ticket = ticket;
        this.origin = origin;
        this.slot = slot;
    }

    long ticket() {
        return ticket;
    }

    Origin origin() {
        return origin;
    }

    @Nullable
    Part answer() {
        return answer;
    }

    long answeredInstance() {
        return answeredInstance;
    }

    public Slot slot() {
        return slot;
    }

    /** Decodes the answer. The command must have one. */
    public Result result() {
        try {
            return Source.whole(requireNonNull(answer).bytes(), Result::decode);
        } catch (MalformedException e) {
            throw new IllegalStateException("A result does not decode", e);
        }
    }

    int bytes() {
        return answer == null ? 0 : answer.bytes().length;
    }
}
