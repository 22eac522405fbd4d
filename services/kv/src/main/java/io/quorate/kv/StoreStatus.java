package io.quorate.kv;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.kv.wire.KvSetting;
import io.quorate.kv.wire.PrefixGrants;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The store's size and settings at one revision. Bytes are counted as for the quotas, alike on every replica.
 * Immutable.
 */
public final class StoreStatus {
    private final long revision;
    private final long oldestRevision;
    private final long keys;
    private final long bytes;
    private final long historyBytes;
    private final List<Long> settings = new ArrayList<>();
    private final Access access;

    StoreStatus(ByteReader in) throws MalformedException {
        revision = in.getLong();
        oldestRevision = in.getLong();
        keys = in.getLong();
        bytes = in.getLong();
        historyBytes = in.getLong();
        while (settings.size() < KvSetting.ALL.size()) {
            settings.add(in.getLong());
        }
        access = new Access(PrefixGrants.read(in));
    }

    /** The newest revision. That of a new store is 0. */
    public long revision() {
        return revision;
    }

    /** The oldest revision that can be read or rewound to. A watch can start at the next. */
    public long oldestRevision() {
        return oldestRevision;
    }

    /** The number of keys. */
    public long keys() {
        return keys;
    }

    /** What the keys and their values take. */
    public long bytes() {
        return bytes;
    }

    /** What the history takes. */
    public long historyBytes() {
        return historyBytes;
    }

    /** See {@link KeyValueAdministrator#setQuota}. */
    public long quota() {
        return setting(KvSetting.QUOTA_BYTES);
    }

    /** See {@link KeyValueAdministrator#setRetention}. */
    public Duration retention() {
        return Duration.ofMillis(setting(KvSetting.RETENTION_MILLIS));
    }

    /** See {@link KeyValueAdministrator#setHistoryQuota}. */
    public long historyQuota() {
        return setting(KvSetting.HISTORY_QUOTA_BYTES);
    }

    /** See {@link KeyValueAdministrator#setRecentBytes}. */
    public long recentBytes() {
        return setting(KvSetting.RECENT_BYTES);
    }

    /** See {@link KeyValueAdministrator#setIdempotencyPeriod}. */
    public Duration idempotencyPeriod() {
        return Duration.ofMillis(setting(KvSetting.IDEMPOTENCY_MILLIS));
    }

    /** What the identity that asked may do. The administrator is shown that of {@link Access#OTHERS}. */
    public Access access() {
        return access;
    }

    private long setting(KvSetting setting) {
        return settings.get(KvSetting.ALL.indexOf(setting));
    }
}
