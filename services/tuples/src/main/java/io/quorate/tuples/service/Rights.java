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

/** Which identity may use which spaces. With nothing set, as in a cluster of release 1.0.0, everyone may use all. */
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

    /** Full spaces do not refuse it, so that the administrator can restrict whoever has filled them. */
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

    /** Decides from the request alone, so that a denial does not even tell whether the space exists. */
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

    /** A test for absence sees hidden tuples too, which only those may who can insert. */
    private static boolean writes(Op op) {
        return !op.kind().onlyReads() || op.kind() == Op.Kind.ABSENT;
    }
}
