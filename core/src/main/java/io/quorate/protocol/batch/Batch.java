package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import java.util.ArrayList;
import java.util.List;

/** What one consensus instance decides: a header, and every bundle that the header lists. */
public record Batch(BatchHeader header, List<Bundle> bundles) implements Encodable {
    public long instance() {
        return header.instance();
    }

    public Digest digest() {
        return header.digest();
    }

    /** The total size of the bundles in bytes. */
    public long size() {
        long bytes = 0;
        for (Bundle bundle : bundles) {
            bytes += bundle.size();
        }
        return bytes;
    }

    /** Decodes a batch, checking each bundle against the header. */
    public static Batch decode(ByteReader reader) throws MalformedException {
        BatchHeader header = BatchHeader.decode(reader);
        List<Bundle> bundles = new ArrayList<>();
        for (Digest listed : header.bundles()) {
            Bundle bundle = Bundle.decode(reader);
            ByteReader.require(bundle.digest().equals(listed), "a bundle is not the one that its batch lists");
            bundles.add(bundle);
        }
        return new Batch(header, bundles);
    }

    /** Decodes without hashing the bundles, for a replica's own log once its checksum has passed. */
    public static Batch decodeKnown(ByteReader reader) throws MalformedException {
        BatchHeader header = BatchHeader.decode(reader);
        List<Bundle> bundles = new ArrayList<>();
        for (Digest listed : header.bundles()) {
            bundles.add(Bundle.decodeKnown(reader, listed));
        }
        return new Batch(header, bundles);
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.put(header);
        bundles.forEach(writer::put);
    }
}
