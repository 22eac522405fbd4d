package io.quorate.kv;

import io.quorate.Administrator;
import io.quorate.codec.ByteReader;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.KvSetting;
import io.quorate.kv.wire.PrefixGrants;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Sets the store's rules, which are replicated state that no client can change. Repeating a call is harmless.
 * Thread-safe.
 *
 * <p>Sizes go from 0 to 128 GiB, and periods up to 3,650 days. An argument that is past a limit throws {@link
 * IllegalArgumentException} before anything is sent. Other failures are the {@link Administrator}'s.
 */
public final class KeyValueAdministrator {
    private final UnaryOperator<byte[]> invoke;

    /** Wraps an administrator, which remains the caller's to close. */
    public KeyValueAdministrator(Administrator administrator) {
        this(administrator::invoke);
    }

    KeyValueAdministrator(UnaryOperator<byte[]> invoke) {
        this.invoke = invoke;
    }

    /** The store's size and settings. */
    public StoreStatus status() {
        return call(new KvRequest.Status(), StoreStatus::new);
    }

    /** Refuses writes that would grow the keys and values past this size; 2 GiB at first. Reads and deletes go on. */
    public void setQuota(long bytes) {
        set(KvSetting.QUOTA_BYTES, bytes);
    }

    /** Keeps each overwritten or deleted value for so long. Zero, as at first, is off. Shortening it drops history. */
    public void setRetention(Duration period) {
        set(KvSetting.RETENTION_MILLIS, KvRequestSender.millis(period));
    }

    /** Bounds the history; 512 MiB at first. When retained changes fill it, puts are refused. */
    public void setHistoryQuota(long bytes) {
        set(KvSetting.HISTORY_QUOTA_BYTES, bytes);
    }

    /** Keeps so much of the latest history whatever its age, which is how far a watcher may lag; 8 MiB at first. */
    public void setRecentBytes(long bytes) {
        set(KvSetting.RECENT_BYTES, bytes);
    }

    /**
     * How long the result of a write with an {@linkplain KeyValueClient#once idempotency key} is kept: at least a
     * second, and a day at first.
     */
    public void setIdempotencyPeriod(Duration period) {
        set(KvSetting.IDEMPOTENCY_MILLIS, KvRequestSender.millis(period));
    }

    /**
     * Gives an identity, or {@link Access#OTHERS}, exactly this access, in place of what it had.
     *
     * @throws io.quorate.RefusedException if too many identities, or bytes of prefixes, would be listed
     */
    public void setAccess(String identity, Access access) {
        order(new KvRequest.SetGrants(identity, access.grants));
    }

    /** Makes an identity one of the {@link Access#OTHERS} again. Resetting those leaves them none, as in a new cluster. */
    public void resetAccess(String identity) {
        order(new KvRequest.SetGrants(identity, identity.equals(Access.OTHERS) ? Access.none().grants : null));
    }

    /** The access of each identity that has its own, and of {@link Access#OTHERS}, in the order of their names. */
    public Map<String, Access> access() {
        Map<String, Access> all = new TreeMap<>(Map.of(Access.OTHERS, new Access(PrefixGrants.ALL)));
        String last = "";
        while (true) {
            List<byte[]> page =
                    call(new KvRequest.ListGrants(last), in -> KvEncoding.getList(in, ByteReader::getBytes));
            if (page.isEmpty()) {
                return all;
            }
            for (byte[] item : page) {
                Map.Entry<String, PrefixGrants> own = KvEncoding.decode(
                        item, "an identity's access", in -> Map.entry(KvEncoding.getName(in), PrefixGrants.read(in)));
                last = own.getKey();
                all.put(last, new Access(own.getValue()));
            }
        }
    }

    /** Ends all of an identity's leases, which outlive its revocation, and deletes their keys. Gives their number. */
    public long revokeLeases(String identity) {
        long total = 0;
        for (int ended; (ended = call(new KvRequest.RevokeAllLeases(identity), ByteReader::getInt)) > 0; ) {
            total += ended;
        }
        return total;
    }

    /** As {@link KeyValueClient#run(Rewind)}, whatever access the clients have. The writer is {@code @admin}. */
    public Rewound run(Rewind rewind) {
        return rewind.run((request, part) -> invoke.apply(request.encode()));
    }

    /** As {@link KeyValueClient#revisionAt}. */
    public long revisionAt(Instant time) {
        return call(KvRequestSender.revisionAt(time), ByteReader::getLong);
    }

    private void set(KvSetting setting, long value) {
        order(new KvRequest.Configure(setting, value));
    }

    /** Sends a request whose reply must hold no result. */
    private void order(KvRequest request) {
        call(request, in -> {
            in.requireEnd();
            return in;
        });
    }

    private <T> T call(KvRequest request, ByteReader.Decoder<T> result) {
        return KvRequestSender.decodeReply(invoke.apply(request.encode()), result);
    }
}
