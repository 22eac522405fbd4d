package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Slot;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.message.Result;
import org.jspecify.annotations.Nullable;

/** A command that the service has parked, until its client releases it. */
public final class Parked {
    final long ticket;
    final Origin origin;
    final Slot slot;

    /** Its encoded result, once it has one. */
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

    /** Only once it is answered. */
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
