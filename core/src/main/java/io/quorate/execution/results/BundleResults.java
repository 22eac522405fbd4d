package io.quorate.execution.results;

import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The encoded results of one bundle, with the bundle's session and number and the instance that ran it. */
public record BundleResults(SessionId session, long number, long instance, List<ResultPart> parts) {
    public long bytes() {
        long bytes = 0;
        for (ResultPart part : parts) {
            bytes += part.bytes().length;
        }
        return bytes;
    }

    /** Whether it holds no results, because they were dropped or because its bundle had no requests. */
    boolean isEmpty() {
        return bytes() == 0;
    }

    BundleResults withoutResults() {
        return new BundleResults(session, number, instance, List.of(ResultPart.dropped(0)));
    }

    void write(OutputStream out) throws IOException {
        RecordStreams.write(
                out,
                writer -> writer.put(session).putLong(number).putLong(instance).putList(firsts()));
        for (ResultPart part : parts) {
            RecordStreams.writeBytes(out, part.bytes());
        }
    }

    private List<Encodable> firsts() {
        return parts.stream()
                .<Encodable>map(part -> writer -> writer.putInt(part.first()))
                .toList();
    }

    static BundleResults read(InputStream in) throws IOException, MalformedException {
        ByteReader reader = new ByteReader(ByteBuffer.wrap(RecordStreams.readBytes(in, ProtocolLimits.MIB)));
        BundleResults outcome = new BundleResults(
                SessionId.decode(reader), reader.getNatural(), reader.getNatural(), new ArrayList<>());
        for (int first : reader.getList(ProtocolLimits.BUNDLE_REQUESTS + 1, ByteReader::getInt)) {
            outcome.parts.add(new ResultPart(
                    first, RecordStreams.readBytes(in, ProtocolLimits.frameBytes(ProtocolLimits.REQUEST_BYTES))));
        }
        return outcome;
    }
}
