package io.quorate.execution;

import io.quorate.chain.Limits;
import io.quorate.chain.SessionId;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Source;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The encoded results of one bundle, with the bundle's session and number and the instance that ran it. */
record Outcome(SessionId session, long number, long instance, List<Part> parts) {
    long bytes() {
        long bytes = 0;
        for (Part part : parts) {
            bytes += part.bytes().length;
        }
        return bytes;
    }

    /** Whether it holds no results, because they were dropped or because its bundle had no requests. */
    boolean isEmpty() {
        return bytes() == 0;
    }

    Outcome withoutResults() {
        return new Outcome(session, number, instance, List.of(Part.dropped(0)));
    }

    void write(OutputStream out) throws IOException {
        Records.write(
                out, sink -> sink.put(session).putLong(number).putLong(instance).putList(firsts()));
        for (Part part : parts) {
            Records.writeBytes(out, part.bytes());
        }
    }

    private List<Encodable> firsts() {
        return parts.stream()
                .<Encodable>map(part -> sink -> sink.putInt(part.first()))
                .toList();
    }

    static Outcome read(InputStream in) throws IOException, MalformedException {
        Source source = new Source(ByteBuffer.wrap(Records.readBytes(in, Limits.MIB)));
        Outcome outcome =
                new Outcome(SessionId.decode(source), source.getNatural(), source.getNatural(), new ArrayList<>());
        for (int first : source.getList(Limits.BUNDLE_REQUESTS + 1, Source::getInt)) {
            outcome.parts.add(new Part(first, Records.readBytes(in, Limits.frameBytes(Limits.REQUEST_BYTES))));
        }
        return outcome;
    }
}
