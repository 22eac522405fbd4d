package io.quorate.kv.state;

import io.quorate.RefusedException;
import io.quorate.codec.ByteWriter;
import io.quorate.kv.wire.KvSetting;
import java.util.Arrays;

/** Holds the current value of each {@link KvSetting}. The values are replicated state. */
final class KvSettingValues {
    private final long[] values =
            KvSetting.ALL.stream().mapToLong(KvSetting::initial).toArray();

    @SuppressWarnings("EnumOrdinal") // An index into our own array, on the path of every write.
    long get(KvSetting setting) {
        return values[setting.ordinal()];
    }

    void set(KvSetting setting, long value) {
        values[KvSetting.ALL.indexOf(setting)] = setting.require(value);
    }

    ByteWriter write(ByteWriter out) {
        Arrays.stream(values).forEach(out::putLong);
        return out;
    }

    void requireRetention() {
        if (get(KvSetting.RETENTION_MILLIS) == 0) {
            throw new RefusedException(
                    "Retention is off, so the store keeps no history to rely on. The administrator can"
                            + " turn it on for later changes, as with `quorate kv configure --retention 7d`.");
        }
    }
}
