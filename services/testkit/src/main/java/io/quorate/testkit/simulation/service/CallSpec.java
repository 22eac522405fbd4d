package io.quorate.testkit.simulation.service;

import io.quorate.codec.ByteWriter;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.limits.ProtocolLimits;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Describes one call of a simulated client to the {@link HashService}: its operation, its sizes, how long it takes and
 * how it ends. The description travels in the request's payload.
 *
 * @param requestBytes the padding of the request
 * @param replyBytes the padding of the result
 * @param millis how long the service takes
 */
public record CallSpec(RequestKind operation, Ending ending, int requestBytes, int replyBytes, int millis) {
    /** How the service ends the call. */
    public enum Ending {
        RETURNS,
        /** It changes the state, and then throws a {@code ServiceException}. */
        FAILS,
        /** It changes the state, and then throws an unintended exception. */
        THROWS,
        /** It throws a {@code DeniedException}, and changes nothing. */
        DENIES,

        /** A command is parked, until its timer fires or it is woken. */
        PARKS,

        /** A command answers the oldest parked one, and returns. */
        WAKES,
        /** It throws an error that stops the replica. Only {@code SkipCommandScenario} asks for this. */
        POISONS,

        /** A direct call is answered on the execution thread, which it keeps busy meanwhile. Only scenarios ask for it. */
        BLOCKS;

        public boolean returns() {
            return this == RETURNS || this == PARKS || this == WAKES;
        }
    }

    /** The largest request or result that a simulated cluster takes by default. */
    public static final int MAX_BYTES = 2 * ProtocolLimits.MIB;

    public static final CallSpec COMMAND = of(RequestKind.COMMAND);
    public static final CallSpec READ = of(RequestKind.QUERY);

    /** The size of a payload's header: the call's number, the ending, the reply's padding and the duration. */
    private static final int HEADER_BYTES = Long.BYTES + 2 * Integer.BYTES + 1;

    public static CallSpec of(RequestKind operation) {
        return new CallSpec(operation, Ending.RETURNS, 0, 0, 0);
    }

    public CallSpec ending(Ending how) {
        return new CallSpec(operation, how, requestBytes, replyBytes, millis);
    }

    public CallSpec taking(int serviceMillis) {
        return new CallSpec(operation, ending, requestBytes, replyBytes, serviceMillis);
    }

    public CallSpec sized(int request, int reply) {
        return new CallSpec(operation, ending, request, reply, millis);
    }

    /** The form in which a trace shows a call. */
    @Override
    public String toString() {
        return "Job[operation=" + operation + ", ending=" + ending + ", requestBytes=" + requestBytes + ", replyBytes="
                + replyBytes + ", millis=" + millis + "]";
    }

    public boolean isForService() {
        return operation == RequestKind.COMMAND || operation == RequestKind.QUERY;
    }

    /** Encodes the call. Its number comes first, so that no two payloads are equal. */
    public byte[] payload(long call) {
        return isForService() ? payload(call, HashService.padded(call, requestBytes)) : new byte[0];
    }

    /** Encodes the call, with a request for the service under test in place of the padding. */
    public byte[] payload(long call, byte[] body) {
        byte[] payload = new byte[HEADER_BYTES + body.length];
        ByteWriter.into(ByteBuffer.wrap(payload))
                .putLong(call)
                .putEnum(ending)
                .putInt(replyBytes)
                .putInt(millis)
                .putRaw(body);
        return payload;
    }

    static byte[] body(byte[] payload) {
        return Arrays.copyOfRange(payload, HEADER_BYTES, payload.length);
    }

    public static long call(byte[] payload) {
        return ByteBuffer.wrap(payload).getLong();
    }

    public static CallSpec parse(RequestKind operation, byte[] payload) {
        ByteBuffer fields = ByteBuffer.wrap(payload).position(Long.BYTES);
        return new CallSpec(
                operation,
                Ending.values()[fields.get()],
                payload.length - HEADER_BYTES,
                fields.getInt(),
                fields.getInt());
    }

    public static long checksum(byte[] payload) {
        CRC32C checksum = new CRC32C();
        checksum.update(payload);
        return checksum.getValue();
    }
}
