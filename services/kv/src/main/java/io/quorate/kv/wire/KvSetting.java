package io.quorate.kv.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import java.util.List;

/**
 * The settings that the administrator may change, with their defaults and ranges. Requests and snapshots rely on the
 * order of the constants.
 */
public enum KvSetting {
    QUOTA_BYTES("The quota in bytes", 2L << 30, 0, 1L << 37),
    RETENTION_MILLIS("The retention period in milliseconds", 0, 0, KvLimits.LONGEST_MILLIS),
    HISTORY_QUOTA_BYTES("The history's quota in bytes", 512 << 20, 0, 1L << 37),
    RECENT_BYTES("The size of the recent changes in bytes", 8 << 20, 0, 1L << 37),
    IDEMPOTENCY_MILLIS(
            "The period of idempotency keys in milliseconds", 24 * 3600 * 1000, 1000, KvLimits.LONGEST_MILLIS);

    public static final List<KvSetting> ALL = List.of(values());

    private final String description;
    private final long initial;
    private final long least;
    private final long most;

    KvSetting(String description, long initial, long least, long most) {
        this.description = description;
        this.initial = initial;
        this.least = least;
        this.most = most;
    }

    static KvSetting read(ByteReader in) throws MalformedException {
        int index = in.getByte();
        if (index >= ALL.size()) {
            throw new MalformedException("choice " + index + " is unknown");
        }
        return ALL.get(index);
    }

    public long initial() {
        return initial;
    }

    public long require(long value) {
        KvLimits.requireWithin(description, value, least, most);
        return value;
    }
}
