package io.quorate.kv.state;

import io.quorate.DeniedException;
import io.quorate.HeapCost;
import io.quorate.RefusedException;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvOperation;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.PrefixGrants;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each identity's grants, and checks requests against them. An identity without grants of its own has those of
 * {@link PrefixGrants#OTHERS}. If those are not set either, as in a cluster founded by release 1.0.0, it may do everything.
 */
final class KvAccessControl {
    private static final int MOST_IDENTITIES = 10_000;
    private static final int MOST_BYTES = 16 << 20;
    private static final int IDENTITY_HEAP_BYTES = 256;

    private final NavigableMap<String, PrefixGrants> grants = new TreeMap<>();
    private final KvMemoryBudget memory;
    private long bytes;

    KvAccessControl(KvMemoryBudget memory) {
        this.memory = memory;
    }

    NavigableMap<String, PrefixGrants> all() {
        return Collections.unmodifiableNavigableMap(grants);
    }

    void set(String identity, @Nullable PrefixGrants given) {
        PrefixGrants old = grants.get(identity);
        long after = bytes - sizeOf(old) + sizeOf(given);
        if (after > MOST_BYTES || (old == null && given != null && grants.size() == MOST_IDENTITIES)) {
            throw new RefusedException("At most " + MOST_IDENTITIES + " identities may have rights of their own, with "
                    + MOST_BYTES + " bytes of prefixes in all.");
        }
        memory.growRights(heapBytes(given) - heapBytes(old));
        bytes = after;
        grants.compute(identity, (name, had) -> given);
    }

    PrefixGrants of(String identity) {
        PrefixGrants own = grants.get(identity);
        return own != null ? own : grants.getOrDefault(PrefixGrants.OTHERS, PrefixGrants.ALL);
    }

    /**
     * Throws {@link DeniedException} unless the caller may make this request. It looks only at the request and never at
     * the stored keys, so a denial reveals nothing about them.
     */
    void require(String caller, KvRequest request) {
        if (request instanceof KvRequest.Configure
                || request instanceof KvRequest.RevokeAllLeases
                || request instanceof KvRequest.SetGrants
                || request instanceof KvRequest.ListGrants) {
            throw new DeniedException("Only the administrator may see or change the store's rules.");
        }
        if (request instanceof KvRequest.Idempotent idempotent) {
            require(caller, idempotent.request());
        } else if (!grants.isEmpty()) {
            new Holder(caller, of(caller)).require(request);
        }
    }

    private static long sizeOf(@Nullable PrefixGrants grants) {
        return grants == null ? 0 : grants.write(KvEncoding.newWriter()).toBytes().length;
    }

    private static long heapBytes(@Nullable PrefixGrants grants) {
        return grants == null
                ? 0
                : IDENTITY_HEAP_BYTES
                        + Stream.concat(grants.readable().stream(), grants.writable().stream())
                                .mapToLong(prefix -> Long.BYTES + HeapCost.ofArray(prefix.length))
                                .sum();
    }

    private record Holder(String name, PrefixGrants grants) {
        void require(KvRequest request) {
            // Even a request that names no key would reveal the store's revision, and so its activity.
            if (grants.isEmpty()) {
                throw new DeniedException("The identity " + name + " has no rights in the store.");
            }
            if (request instanceof KvOperation.Keyed op) {
                require(op.key(), !op.isRead());
            } else if (request instanceof KvOperation.Ranged op) {
                require(op.span(), !op.isRead());
            } else if (request instanceof KvRequest.Transact transact) {
                transact.checks().forEach(check -> require(check.key(), false));
                transact.then().forEach(this::require);
                transact.otherwise().forEach(this::require);
            } else if (request instanceof KvRequest.Scan scan) {
                require(scan.span(), false);
            } else if (request instanceof KvRequest.Watch watch) {
                require(watch.span(), false);
            } else if (request instanceof KvRequest.Versions versions) {
                require(versions.key(), false);
            } else if (request instanceof KvRequest.DeleteRangeStep clear) {
                require(clear.span(), true);
            } else if (request instanceof KvRequest.Rewind rewind) {
                require(rewind.span(), true);
            }
        }

        private void require(byte[] key, boolean writing) {
            if (!grants.allows(key, writing)) {
                throw denial(writing, "a key that the request names.");
            }
        }

        private void require(KeySpan span, boolean writing) {
            if (!grants.allows(span, writing)) {
                throw denial(writing, "all of that range. It must lie within one prefix that was granted.");
            }
        }

        DeniedException denial(boolean writing, String what) {
            return new DeniedException("The identity " + name + " may not " + (writing ? "write " : "read ") + what);
        }
    }
}
