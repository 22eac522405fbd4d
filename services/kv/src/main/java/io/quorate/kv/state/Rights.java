package io.quorate.kv.state;

import io.quorate.DeniedException;
import io.quorate.HeapCost;
import io.quorate.RefusedException;
import io.quorate.kv.wire.Grants;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.Op;
import io.quorate.kv.wire.Request;
import io.quorate.kv.wire.Span;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each identity's grants, and checks requests against them. An identity without grants of its own has those of
 * {@link Grants#OTHERS}. If those are not set either, as in a cluster founded by release 1.0.0, it may do everything.
 */
final class Rights {
    private static final int MOST_IDENTITIES = 10_000;
    private static final int MOST_BYTES = 16 << 20;
    private static final int IDENTITY_HEAP_BYTES = 256;

    private final NavigableMap<String, Grants> grants = new TreeMap<>();
    private final Memory memory;
    private long bytes;

    Rights(Memory memory) {
        this.memory = memory;
    }

    NavigableMap<String, Grants> all() {
        return Collections.unmodifiableNavigableMap(grants);
    }

    void set(String identity, @Nullable Grants given) {
        Grants old = grants.get(identity);
        long after = bytes - sizeOf(old) + sizeOf(given);
        if (after > MOST_BYTES || (old == null && given != null && grants.size() == MOST_IDENTITIES)) {
            throw new RefusedException("At most " + MOST_IDENTITIES + " identities may have rights of their own, with "
                    + MOST_BYTES + " bytes of prefixes in all.");
        }
        memory.growRights(heapBytes(given) - heapBytes(old));
        bytes = after;
        grants.compute(identity, (name, had) -> given);
    }

    Grants of(String identity) {
        Grants own = grants.get(identity);
        return own != null ? own : grants.getOrDefault(Grants.OTHERS, Grants.ALL);
    }

    /**
     * Throws {@link DeniedException} unless the caller may make this request. It looks only at the request and never at
     * the stored keys, so a denial reveals nothing about them.
     */
    void require(String caller, Request request) {
        if (request instanceof Request.Configure
                || request instanceof Request.RevokeAll
                || request instanceof Request.Permit
                || request instanceof Request.ListGrants) {
            throw new DeniedException("Only the administrator may see or change the store's rules.");
        }
        if (request instanceof Request.Once once) {
            require(caller, once.request());
        } else if (!grants.isEmpty()) {
            new Holder(caller, of(caller)).require(request);
        }
    }

    private static long sizeOf(@Nullable Grants grants) {
        return grants == null ? 0 : grants.write(KvEncoding.newWriter()).toBytes().length;
    }

    private static long heapBytes(@Nullable Grants grants) {
        return grants == null
                ? 0
                : IDENTITY_HEAP_BYTES
                        + Stream.concat(grants.readable().stream(), grants.writable().stream())
                                .mapToLong(prefix -> Long.BYTES + HeapCost.ofArray(prefix.length))
                                .sum();
    }

    private record Holder(String name, Grants grants) {
        void require(Request request) {
            // Even a request that names no key would reveal the store's revision, and so its activity.
            if (grants.isEmpty()) {
                throw new DeniedException("The identity " + name + " has no rights in the store.");
            }
            if (request instanceof Op.Keyed op) {
                require(op.key(), !op.isRead());
            } else if (request instanceof Op.Ranged op) {
                require(op.span(), !op.isRead());
            } else if (request instanceof Request.Transact transact) {
                transact.checks().forEach(check -> require(check.key(), false));
                transact.then().forEach(this::require);
                transact.otherwise().forEach(this::require);
            } else if (request instanceof Request.Scan scan) {
                require(scan.span(), false);
            } else if (request instanceof Request.Watch watch) {
                require(watch.span(), false);
            } else if (request instanceof Request.Versions versions) {
                require(versions.key(), false);
            } else if (request instanceof Request.Clear clear) {
                require(clear.span(), true);
            } else if (request instanceof Request.Rewind rewind) {
                require(rewind.span(), true);
            }
        }

        private void require(byte[] key, boolean writing) {
            if (!grants.allows(key, writing)) {
                throw denial(writing, "a key that the request names.");
            }
        }

        private void require(Span span, boolean writing) {
            if (!grants.allows(span, writing)) {
                throw denial(writing, "all of that range. It must lie within one prefix that was granted.");
            }
        }

        DeniedException denial(boolean writing, String what) {
            return new DeniedException("The identity " + name + " may not " + (writing ? "write " : "read ") + what);
        }
    }
}
