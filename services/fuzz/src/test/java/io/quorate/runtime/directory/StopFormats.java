package io.quorate.runtime.directory;

import io.quorate.crypto.Digest;
import io.quorate.fuzz.FuzzedFormat;
import java.util.List;

/** The record of where a replica stopped. */
public final class StopFormats {
    private StopFormats() {}

    public static FuzzedFormat stop() {
        return new FuzzedFormat(
                "stop record",
                FuzzedFormat.canonical(StopRecordFile.Stop::decode),
                List.of(
                        new StopRecordFile.Stop(Digest.ZERO, 7, null).toBytes(),
                        new StopRecordFile.Stop(Digest.ZERO, 7, new StopRecordFile.Request(8, 4711, true)).toBytes()));
    }
}
