package io.quorate.kv;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.kv.wire.KvEncoding;
import java.util.ArrayList;
import java.util.List;

/** What a {@link Rewind} did, or in a dry run would do. It does not change once it has been returned. */
public final class Rewound {
    private static final int MOST_NAMED = 100;

    private final List<byte[]> someLeft = new ArrayList<>();
    private long restored;
    private long lapsed;
    private long left;

    Rewound() {}

    void add(ByteReader step) throws MalformedException {
        restored += step.getInt();
        lapsed += step.getInt();
        left += step.getInt();
        KvEncoding.getList(step, ByteReader::getBytes).stream()
                .limit(MOST_NAMED - someLeft.size())
                .forEach(someLeft::add);
    }

    /** The number of keys that it put back or deleted. */
    public long restored() {
        return restored;
    }

    /** The number of keys that it did not bring back because their leases have ended; see {@link Rewind#withLapsedKeys}. */
    public long lapsed() {
        return lapsed;
    }

    /** The number of keys that the identities changed but another has written since, and that differ from before. */
    public long left() {
        return left;
    }

    /** Some of those keys, up to 100, for a look at their history. */
    public List<byte[]> someLeft() {
        return someLeft.stream().map(byte[]::clone).toList();
    }
}
