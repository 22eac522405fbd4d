package io.quorate.tuples.service;

import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.codec.ByteWriter;
import io.quorate.tuples.state.StoredSpace;
import io.quorate.tuples.state.TupleCaller;
import io.quorate.tuples.state.TupleMemoryBudget;
import io.quorate.tuples.state.TupleStore;
import io.quorate.tuples.state.TupleWaiter;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.SpaceGrants;
import io.quorate.tuples.wire.SpaceListing;
import io.quorate.tuples.wire.SpaceSettings;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleRequest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs the requests that create, configure, list and delete spaces, and those that change the administrator's settings.
 */
record SpaceAdministration(TupleStore store, PoliciesAndTriggers extensions) {
    /** Lists the spaces that the caller may read. */
    SpaceListing listSpaces(TupleCaller caller) {
        return new SpaceListing(
                store.capacityBytes,
                store.creators,
                store.spaces.values().stream()
                        .filter(space -> store.accessControl.of(caller).allows(space.name, false))
                        .map(space -> new SpaceListing.Item(
                                space.name, space.rules, space.tuples, space.bytes, space.waiting.size()))
                        .toList());
    }

    byte[] listAccess(TupleRequest.ListAccess request) {
        String after = request.after();
        List<Map.Entry<String, SpaceGrants>> page =
                store.accessControl.all().tailMap(after == null ? "" : after, false).entrySet().stream()
                        .limit(SpaceGrants.PAGE)
                        .toList();
        return ByteWriter.growing(256).putList(page, SpaceGrants::writeEntry).toBytes();
    }

    /**
     * Runs a request that changes something. Returns false if the space to create already exists, or the space to
     * change or delete does not.
     */
    boolean execute(TupleRequest request, TupleCaller caller, Step step) {
        if (request instanceof TupleRequest.DefineSpace define) {
            return define.create() ? create(define, caller) : configure(define, caller);
        }
        if (request instanceof TupleRequest.DeleteSpace delete) {
            return delete(delete.space(), caller, step);
        }
        if (!caller.administrator()) {
            throw new DeniedException("Only the administrator may set the capacity, or who makes spaces.");
        }
        if (request instanceof TupleRequest.SetCapacity capacity) {
            store.capacityBytes = capacity.bytes();
        } else if (request instanceof TupleRequest.SetAccess access) {
            store.accessControl.set(access.identity(), access.grants());
            denyWaiters(step);
        } else {
            store.creators = ((TupleRequest.SetCreators) request).creators();
        }
        return true;
    }

    /**
     * Fails the waits that their callers' grants no longer allow, so that a revoked identity is not given a later
     * tuple.
     */
    private void denyWaiters(Step step) {
        for (TupleWaiter waiter : List.copyOf(store.waiters.all())) {
            try {
                store.accessControl.require(waiter.caller(), waiter.request());
            } catch (DeniedException denial) {
                store.waiters.remove(waiter, step);
                step.fail(waiter.ticket(), denial);
            }
        }
    }

    private boolean create(TupleRequest.DefineSpace define, TupleCaller caller) {
        if (store.spaces.containsKey(define.space())) {
            return false;
        }
        if (!caller.isAmong(store.creators)) {
            throw new DeniedException(caller.identity() + " may not make spaces.");
        }
        TupleLimits.require(store.spaces.size() < TupleLimits.SPACES, "spaces", TupleLimits.SPACES);
        extensions.requireInstalled(define.rules());
        store.memory.requireRoom(TupleMemoryBudget.SPACE_BYTES, store.memory.dataBytes());
        AllowList creator = caller.administrator() ? AllowList.of() : AllowList.of(caller.identity());
        setRules(store.create(define.space()), define.rules(), creator);
        return true;
    }

    private boolean configure(TupleRequest.DefineSpace define, TupleCaller caller) {
        StoredSpace space = owned(define.space(), caller);
        if (space != null) {
            extensions.requireInstalled(define.rules());
            setRules(space, define.rules(), requireNonNull(space.rules.owners()));
        }
        return space != null;
    }

    private void setRules(StoredSpace space, SpaceSettings rules, AllowList otherwise) {
        space.setRules(rules.owners() == null ? rules.ownedBy(otherwise) : rules);
        store.hasHeldRestrictedData |= rules.policy() != null;
    }

    private boolean delete(String name, TupleCaller caller, Step step) {
        if (name.equals(TupleRequest.DEFAULT_SPACE)) {
            throw new ServiceException("The default space cannot be deleted.");
        }
        StoredSpace space = owned(name, caller);
        if (space == null) {
            return false;
        }
        for (TupleWaiter waiter : List.copyOf(store.waiters.all())) {
            if (waiter.space().equals(space)) {
                store.waiters.remove(waiter, step);
                step.fail(waiter.ticket(), new ServiceException("The space '" + name + "' was deleted."));
            }
        }
        store.delete(space);
        return true;
    }

    private @Nullable StoredSpace owned(String name, TupleCaller caller) {
        StoredSpace space = store.spaces.get(name);
        if (space != null && !caller.isAmong(requireNonNull(space.rules.owners()))) {
            throw new DeniedException(caller.identity() + " does not own the space '" + name + "'.");
        }
        return space;
    }
}
