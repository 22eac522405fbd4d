package io.quorate.execution.service;

import static java.util.Objects.requireNonNull;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.execution.results.ResultPart;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.RequestSlot;
import org.jspecify.annotations.Nullable;

/**
 * A command whose answer the service has postponed. It is kept, with its answer once there is one, until its client
 * releases it or its session ends. The service knows it by its ticket, and the client by its slot.
 */
public final class ParkedCommand {
    final long ticket;
    final CallerSession origin;
    final RequestSlot slot;

    /** The encoded result, or null until the command is answered. */
    @Nullable
    ResultPart answer;

    long answeredInstance;

    ParkedCommand(long ticket, CallerSession origin, RequestSlot slot) {
        this.ticket = ticket;
        this.origin = origin;
        this.slot = slot;
    }

    public long ticket() {
        return ticket;
    }

    public CallerSession origin() {
        return origin;
    }

    public @Nullable ResultPart answer() {
        return answer;
    }

    public long answeredInstance() {
        return answeredInstance;
    }

    public RequestSlot slot() {
        return slot;
    }

    /** Decodes the answer. The command must have one. */
    public RequestResult result() {
        try {
            return ByteReader.whole(requireNonNull(answer).bytes(), RequestResult::decode);
        } catch (MalformedException e) {
            throw new IllegalStateException("A result does not decode", e);
        }
    }

    int bytes() {
        return answer == null ? 0 : answer.bytes().length;
    }
}
