package io.quorate.kv.state;

import io.quorate.RefusedException;
import io.quorate.codec.Sink;
import io.quorate.kv.wire.Setting;
import java.util.Arrays;

/** Holds the current value of each {@link Setting}. The values are replicated state. */
final class Settings {
    private final long[] values =
            Setting.ALL.stream().mapToLong(Setting::initial).toArray();

    @SuppressWarnings("EnumOrdinal") // An index into our own array, on the path of every write.
    long get(Setting setting) {
        return values[setting.ordinal()];
    }

    void set(Setting setting, long value) {
        values[Setting.ALL.indexOf(setting)] = setting.require(value);
    }

    Sink write(Sink out) {
        Arrays.stream(values).forEach(out::putLong);
        return out;
    }

    void requireRetention() {
        if (get(Setting.RETENTION_MILLIS) == 0) {
            throw new RefusedException(
                    "Retention is off, so the store keeps no history to rely on. The administrator can"
                            + " turn it on for later changes, as with `quorate kv configure --retention 7d`.");
        }
    }
}
