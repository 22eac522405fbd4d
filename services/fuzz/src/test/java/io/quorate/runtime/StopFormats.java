package io.quorate.runtime;

import io.quorate.crypto.Digest;
import io.quorate.fuzz.Format;
import java.util.List;

/** The record of where a replica stopped. */
public final class StopFormats {
    private StopFormats() {}

    public static Format stop() {
        return new Format(
                "stop record",
                Format.canonical(StopRecord.Stop::decode),
                List.of(
                        new StopRecord.Stop(Digest.ZERO, 7, null).toBytes(),
                        new StopRecord.Stop(Digest.ZERO, 7, new StopRecord.Request(8, 4711, true)).toBytes()));
    }
}
