package io.quorate.kv;

import io.quorate.Administrator;
import io.quorate.kv.wire.Cursor;
import io.quorate.kv.wire.Grants;
import io.quorate.kv.wire.Request;
import io.quorate.kv.wire.Setting;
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
        return new StoreStatus(call(new Request.Status()));
    }

    /** Refuses writes that would grow the keys and values past this size; 2 GiB at first. Reads and deletes go on. */
    public void setQuota(long bytes) {
        set(Setting.QUOTA_BYTES, bytes);
    }

    /** Keeps each overwritten or deleted value for so long. Zero, as at first, is off. Shortening it drops history. */
    public void setRetention(Duration period) {
        set(Setting.RETENTION_MILLIS, Calls.millis(period));
    }

    /** Bounds the history; 512 MiB at first. When retained changes fill it, puts are refused. */
    public void setHistoryQuota(long bytes) {
        set(Setting.HISTORY_QUOTA_BYTES, bytes);
    }

    /** Keeps so much of the latest history whatever its age, which is how far a watcher may lag; 8 MiB at first. */
    public void setRecentBytes(long bytes) {
        set(Setting.RECENT_BYTES, bytes);
    }

    /**
     * How long the result of a write with an {@linkplain KeyValueClient#once idempotency key} is kept: at least a
     * second, and a day at first.
     */
    public void setIdempotencyPeriod(Duration period) {
        set(Setting.IDEMPOTENCY_MILLIS, Calls.millis(period));
    }

    /**
     * Gives an identity, or {@link Access#OTHERS}, exactly this access, in place of what it had.
     *
     * @throws io.quorate.RefusedException if too many identities, or bytes of prefixes, would be listed
     */
    public void setAccess(String identity, Access access) {
        call(new Request.Permit(identity, access.grants)).requireEnd();
    }

    /** Makes an identity one of the {@link Access#OTHERS} again. Resetting those leaves them none, as in a new cluster. */
    public void resetAccess(String identity) {
        call(new Request.Permit(identity, identity.equals(Access.OTHERS) ? Access.none().grants : null))
                .requireEnd();
    }

    /** The access of each identity that has its own, and of {@link Access#OTHERS}, in the order of their names. */
    public Map<String, Access> access() {
        Map<String, Access> all = new TreeMap<>(Map.of(Access.OTHERS, new Access(Grants.ALL)));
        String last = "";
        while (true) {
            List<byte[]> page = call(new Request.ListGrants(last)).readList(Cursor::readString);
            if (page.isEmpty()) {
                return all;
            }
            for (byte[] item : page) {
                Cursor in = new Cursor(item, "an identity's access");
                last = in.readName();
                all.put(last, new Access(Grants.read(in)));
            }
        }
    }

    /** Ends all of an identity's leases, which outlive its revocation, and deletes their keys. Gives their number. */
    public long revokeLeases(String identity) {
        long total = 0;
        for (int ended; (ended = call(new Request.RevokeAll(identity)).readInt()) > 0; ) {
            total += ended;
        }
        return total;
    }

    /** As {@link KeyValueClient#run(Rewind)}, whatever access the clients have. The writer is {@code @admin}. */
    public Rewound run(Rewind rewind) {
        return rewind.run((request, part) -> call(request));
    }

    /** As {@link KeyValueClient#revisionAt}. */
    public long revisionAt(Instant time) {
        return call(Calls.revisionAt(time)).readLong();
    }

    private void set(Setting setting, long value) {
        call(new Request.Configure(setting, value)).requireEnd();
    }

    private Cursor call(Request request) {
        return Calls.reply(invoke.apply(request.encode()));
    }
}
