package io.quorate.tuples.service;

import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.codec.Sink;
import io.quorate.tuples.wire.Grants;
import io.quorate.tuples.wire.Inventory;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Request;
import io.quorate.tuples.wire.Rules;
import io.quorate.tuples.wire.Who;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs the requests that create, configure, list and delete spaces, and those that change the administrator's settings.
 */
record Management(Store store, Extensions extensions) {
    /** Lists the spaces that the caller may read. */
    Inventory survey(Caller caller) {
        return new Inventory(
                store.capacityBytes,
                store.creators,
                store.spaces.values().stream()
                        .filter(space -> store.rights.of(caller).allows(space.name, false))
                        .map(space -> new Inventory.Item(
                                space.name, space.rules, space.tuples, space.bytes, space.waiting.size()))
                        .toList());
    }

    byte[] listAccess(Request.ListAccess request) {
        String after = request.after();
        List<Map.Entry<String, Grants>> page =
                store.rights.all().tailMap(after == null ? "" : after, false).entrySet().stream()
                        .limit(Grants.PAGE)
                        .toList();
        return Sink.growing(256).putList(page, Grants::writeEntry).toBytes();
    }

    /**
     * Runs a request that changes something. Returns false if the space to create already exists, or the space to
     * change or delete does not.
     */
    boolean obey(Request request, Caller caller, Step step) {
        if (request instanceof Request.Define define) {
            return define.create() ? create(define, caller) : configure(define, caller);
        }
        if (request instanceof Request.Delete delete) {
            return delete(delete.space(), caller, step);
        }
        if (!caller.administrator()) {
            throw new DeniedException("Only the administrator may set the capacity, or who makes spaces.");
        }
        if (request instanceof Request.SetCapacity capacity) {
            store.capacityBytes = capacity.bytes();
        } else if (request instanceof Request.SetAccess access) {
            store.rights.set(access.identity(), access.grants());
            denyWaiters(step);
        } else {
            store.creators = ((Request.SetCreators) request).creators();
        }
        return true;
    }

    /**
     * Fails the waits that their callers' grants no longer allow, so that a revoked identity is not given a later
     * tuple.
     */
    private void denyWaiters(Step step) {
        for (Waiter waiter : List.copyOf(store.waiters.all())) {
            try {
                store.rights.require(waiter.caller(), waiter.request());
            } catch (DeniedException denial) {
                store.waiters.remove(waiter, step);
                step.fail(waiter.ticket(), denial);
            }
        }
    }

    private boolean create(Request.Define define, Caller caller) {
        if (store.spaces.containsKey(define.space())) {
            return false;
        }
        if (!caller.isAmong(store.creators)) {
            throw new DeniedException(caller.identity() + " may not make spaces.");
        }
        Limits.require(store.spaces.size() < Limits.SPACES, "spaces", Limits.SPACES);
        extensions.requireInstalled(define.rules());
        store.memory.requireRoom(Memory.SPACE_BYTES, store.memory.dataBytes());
        Who creator = caller.administrator() ? Who.of() : Who.of(caller.identity());
        setRules(store.create(define.space()), define.rules(), creator);
        return true;
    }

    private boolean configure(Request.Define define, Caller caller) {
        Space space = owned(define.space(), caller);
        if (space != null) {
            extensions.requireInstalled(define.rules());
            setRules(space, define.rules(), requireNonNull(space.rules.owners()));
        }
        return space != null;
    }

    private void setRules(Space space, Rules rules, Who otherwise) {
        space.setRules(rules.owners() == null ? rules.ownedBy(otherwise) : rules);
        store.secretive |= rules.policy() != null;
    }

    private boolean delete(String name, Caller caller, Step step) {
        if (name.equals(Request.DEFAULT_SPACE)) {
            throw new ServiceException("The default space cannot be deleted.");
        }
        Space space = owned(name, caller);
        if (space == null) {
            return false;
        }
        for (Waiter waiter : List.copyOf(store.waiters.all())) {
            if (waiter.space().equals(space)) {
                store.waiters.remove(waiter, step);
                step.fail(waiter.ticket(), new ServiceException("The space '" + name + "' was deleted."));
            }
        }
        store.delete(space);
        return true;
    }

    private @Nullable Space owned(String name, Caller caller) {
        Space space = store.spaces.get(name);
        if (space != null && !caller.isAmong(requireNonNull(space.rules.owners()))) {
            throw new DeniedException(caller.identity() + " does not own the space '" + name + "'.");
        }
        return space;
    }
}
