package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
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
    public static Batch decode(Source source) throws MalformedException {
        BatchHeader header = BatchHeader.decode(source);
        List<Bundle> bundles = new ArrayList<>();
        for (Digest listed : header.bundles()) {
            Bundle bundle = Bundle.decode(source);
            Source.require(bundle.digest().equals(listed), "a bundle is not the one that its batch lists");
            bundles.add(bundle);
        }
        return new Batch(header, bundles);
    }

    /** Decodes without hashing the bundles, for a replica's own log once its checksum has passed. */
    public static Batch decodeKnown(Source source) throws MalformedException {
        BatchHeader header = BatchHeader.decode(source);
        List<Bundle> bundles = new ArrayList<>();
        for (Digest listed : header.bundles()) {
            bundles.add(Bundle.decodeKnown(source, listed));
        }
        return new Batch(header, bundles);
    }

    @Override
    public void encode(Sink sink) {
        sink.put(header);
        bundles.forEach(sink::put);
    }
}
