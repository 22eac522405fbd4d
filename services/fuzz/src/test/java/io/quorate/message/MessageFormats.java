package io.quorate.message;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.quorate.chain.Order;
import io.quorate.chain.Requests;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.fuzz.Format;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Every message, and the results and administrators' orders that messages carry. */
public final class MessageFormats {
    private MessageFormats() {}

    public static Format message() {
        List<byte[]> samples = FramesTest.SAMPLES.stream()
                .map(message -> Frames.of(message).toBytes())
                .toList();
        return new Format("message", MessageFormats::accepts, samples);
    }

    public static Format result() {
        return new Format(
                "result",
                Format.canonical(Result::decode),
                List.of(Result.failed("no").toBytes()));
    }

    public static Format order() {
        return new Format("order", Format.canonical(Order::decode), List.of(new Order("ada", Digest.ZERO).toBytes()));
    }

    private static boolean accepts(byte[] frame) {
        Message message;
        try {
            message = Frames.decode(ByteBuffer.wrap(frame));
        } catch (MalformedException refused) {
            return false;
        }
        assertArrayEquals(frame, Frames.of(message).toBytes(), "the round trip");
        // A bundle keeps its bytes, so the round trip says nothing of what execution will later read from them.
        if (message instanceof ClientMessage.Submit submit && submit.bundle() instanceof Requests requests) {
            List<Integer> lengths = new ArrayList<>();
            requests.forEach((operation, payload) -> lengths.add(payload.length));
            assertEquals(requests.count(), lengths.size());
            assertEquals(requests.largestBytes(), lengths.stream().reduce(0, Math::max));
        }
        return true;
    }
}
