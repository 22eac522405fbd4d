package io.quorate.tuples.state;

import io.quorate.DeniedException;
import io.quorate.tuples.wire.SpaceGrants;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleRequest;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each identity's grants of spaces, and checks requests against them. An identity without grants of its own has
 * those of {@link SpaceGrants#OTHERS}. If those are not set either, as in a cluster founded by release 1.0.0, it may use
 * every space.
 */
public final class SpaceAccessControl {
    public static final int MOST_IDENTITIES = 10_000;
    private static final long MOST_HEAP_BYTES = 8 << 20;

    private final NavigableMap<String, SpaceGrants> grants = new TreeMap<>();
    private final TupleMemoryBudget memory;
    private long heapBytes;

    SpaceAccessControl(TupleMemoryBudget memory) {
        this.memory = memory;
    }

    public NavigableMap<String, SpaceGrants> all() {
        return Collections.unmodifiableNavigableMap(grants);
    }

    /**
     * Replaces or removes an identity's grants. This works even when the memory budget is used up, so that the
     * administrator can restrict whoever has filled the spaces.
     */
    public void set(String identity, @Nullable SpaceGrants given) {
        SpaceGrants old = grants.get(identity);
        long growth = (given == null ? 0 : TupleMemoryBudget.ofGrants(given))
                - (old == null ? 0 : TupleMemoryBudget.ofGrants(old));
        TupleLimits.require(
                old != null || given == null || grants.size() < MOST_IDENTITIES,
                "identities with access of their own",
                MOST_IDENTITIES);
        TupleLimits.require(heapBytes + growth <= MOST_HEAP_BYTES, "bytes of all identities' access", MOST_HEAP_BYTES);
        heapBytes += growth;
        memory.addData(growth);
        grants.compute(identity, (name, had) -> given);
    }

    public SpaceGrants of(String identity) {
        SpaceGrants own = grants.get(identity);
        return own != null ? own : grants.getOrDefault(SpaceGrants.OTHERS, SpaceGrants.ALL);
    }

    public SpaceGrants of(TupleCaller caller) {
        return caller.administrator() ? SpaceGrants.ALL : of(caller.identity());
    }

    /**
     * Throws {@link DeniedException} unless the caller may make this request. It looks only at the request, so a denial
     * does not even reveal whether the space exists.
     */
    public void require(TupleCaller caller, TupleRequest request) {
        if (request instanceof TupleRequest.RunOperations run) {
            require(caller, run.space(), run.ops().stream().anyMatch(SpaceAccessControl::writes));
        } else if (request instanceof TupleRequest.Await await) {
            require(caller, await.space(), writes(await.op()));
        } else if (request instanceof TupleRequest.DefineSpace define) {
            require(caller, define.space(), true);
        } else if (request instanceof TupleRequest.DeleteSpace delete) {
            require(caller, delete.space(), true);
        } else if ((request instanceof TupleRequest.SetAccess || request instanceof TupleRequest.ListAccess)
                && !caller.administrator()) {
            throw new DeniedException("Only the administrator may see or change who has access.");
        } else if (request instanceof TupleRequest.ListSpaces && of(caller).equals(SpaceGrants.NONE)) {
            throw new DeniedException(caller.identity() + " has no access to any space.");
        }
    }

    private void require(TupleCaller caller, String space, boolean writing) {
        if (!of(caller).allows(space, writing)) {
            throw new DeniedException(
                    caller.identity() + " may not " + (writing ? "change" : "read") + " the space '" + space + "'.");
        }
    }

    /**
     * A test for absence counts as a write, because it also sees hidden tuples, which only those who may insert are
     * allowed to do.
     */
    private static boolean writes(TupleOperation op) {
        return !op.kind().onlyReads() || op.kind() == TupleOperation.Kind.ABSENT;
    }
}
