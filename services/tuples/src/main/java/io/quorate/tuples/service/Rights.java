package io.quorate.tuples.service;

import io.quorate.DeniedException;
import io.quorate.tuples.wire.Grants;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Op;
import io.quorate.tuples.wire.Request;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each identity's grants of spaces, and checks requests against them. An identity without grants of its own has
 * those of {@link Grants#OTHERS}. If those are not set either, as in a cluster founded by release 1.0.0, it may use
 * every space.
 */
final class Rights {
    static final int MOST_IDENTITIES = 10_000;
    private static final long MOST_HEAP_BYTES = 8 << 20;

    private final NavigableMap<String, Grants> grants = new TreeMap<>();
    private final Memory memory;
    private long heapBytes;

    Rights(Memory memory) {
        this.memory = memory;
    }

    NavigableMap<String, Grants> all() {
        return Collections.unmodifiableNavigableMap(grants);
    }

    /**
     * Replaces or removes an identity's grants. This works even when the memory budget is used up, so that the
     * administrator can restrict whoever has filled the spaces.
     */
    void set(String identity, @Nullable Grants given) {
        Grants old = grants.get(identity);
        long growth = (given == null ? 0 : Memory.ofGrants(given)) - (old == null ? 0 : Memory.ofGrants(old));
        Limits.require(
                old != null || given == null || grants.size() < MOST_IDENTITIES,
                "identities with access of their own",
                MOST_IDENTITIES);
        Limits.require(heapBytes + growth <= MOST_HEAP_BYTES, "bytes of all identities' access", MOST_HEAP_BYTES);
        heapBytes += growth;
        memory.addData(growth);
        grants.compute(identity, (name, had) -> given);
    }

    Grants of(String identity) {
        Grants own = grants.get(identity);
        return own != null ? own : grants.getOrDefault(Grants.OTHERS, Grants.ALL);
    }

    Grants of(Caller caller) {
        return caller.administrator() ? Grants.ALL : of(caller.identity());
    }

    /**
     * Throws {@link DeniedException} unless the caller may make this request. It looks only at the request, so a denial
     * does not even reveal whether the space exists.
     */
    void require(Caller caller, Request request) {
        if (request instanceof Request.Run run) {
            require(caller, run.space(), run.ops().stream().anyMatch(Rights::writes));
        } else if (request instanceof Request.Await await) {
            require(caller, await.space(), writes(await.op()));
        } else if (request instanceof Request.Define define) {
            require(caller, define.space(), true);
        } else if (request instanceof Request.Delete delete) {
            require(caller, delete.space(), true);
        } else if ((request instanceof Request.SetAccess || request instanceof Request.ListAccess)
                && !caller.administrator()) {
            throw new DeniedException("Only the administrator may see or change who has access.");
        } else if (request instanceof Request.Survey && of(caller).equals(Grants.NONE)) {
            throw new DeniedException(caller.identity() + " has no access to any space.");
        }
    }

    private void require(Caller caller, String space, boolean writing) {
        if (!of(caller).allows(space, writing)) {
            throw new DeniedException(
                    caller.identity() + " may not " + (writing ? "change" : "read") + " the space '" + space + "'.");
        }
    }

    /**
     * A test for absence counts as a write, because it also sees hidden tuples, which only those who may insert are
     * allowed to do.
     */
    private static boolean writes(Op op) {
        return !op.kind().onlyReads() || op.kind() == Op.Kind.ABSENT;
    }
}
