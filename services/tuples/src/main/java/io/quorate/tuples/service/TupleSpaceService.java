package io.quorate.tuples.service;

import io.quorate.Command;
import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.tuples.state.FieldHasher;
import io.quorate.tuples.state.StoredLoan;
import io.quorate.tuples.state.StoredTuple;
import io.quorate.tuples.state.TupleCaller;
import io.quorate.tuples.state.TupleStore;
import io.quorate.tuples.state.TupleWaiter;
import io.quorate.tuples.state.UndoableEdit;
import io.quorate.tuples.wire.SpaceGrants;
import io.quorate.tuples.wire.TupleReply;
import io.quorate.tuples.wire.TupleRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The tuple space, for {@link io.quorate.Replica#start}. It keeps every tuple in the heap. All replicas must have the
 * same policies and triggers: one that lacks any that a space names cannot restore its state. Not thread-safe.
 */
public final class TupleSpaceService implements Service {
    /** The one timer that serves all expiring tuples and loans. A waiter's timer is its ticket, which is positive. */
    private static final long EXPIRY_TIMER = 0;

    /** A reply of this size can always be delivered, because {@code request.max-bytes} cannot be set lower. */
    private static final int ALWAYS_FITS_BYTES = 1024;

    private final FieldHasher hasher = new FieldHasher(new SecureRandom());
    private final PoliciesAndTriggers extensions;
    private TupleStore store = new TupleStore(hasher);

    /** A service with no policy, and only the built-in trigger. */
    public TupleSpaceService() {
        this(Map.of(), Map.of());
    }

    /**
     * A service with these policies and triggers, by the names that spaces know them by.
     *
     * @throws IllegalArgumentException if a name is not one that {@link io.quorate.tuples.SpaceRules} takes, or a
     *     trigger has the built-in one's
     */
    public TupleSpaceService(Map<String, Policy> policies, Map<String, Trigger> triggers) {
        extensions = new PoliciesAndTriggers(policies, triggers);
    }

    /**
     * A service with the policies and triggers that {@link ServiceLoader} finds, each under its class's simple name.
     *
     * @throws ConfigurationException if two policies, or two triggers, have the same name
     */
    public static TupleSpaceService load(ClassLoader loader) {
        return new TupleSpaceService(
                byName(ServiceLoader.load(Policy.class, loader)), byName(ServiceLoader.load(Trigger.class, loader)));
    }

    private static <T> Map<String, T> byName(ServiceLoader<T> found) {
        Map<String, T> byName = new HashMap<>();
        for (T one : found) {
            if (byName.put(one.getClass().getSimpleName(), one) != null) {
                throw new ConfigurationException(
                        "Two policies or triggers are named " + one.getClass().getSimpleName() + ".");
            }
        }
        return byName;
    }

    @Override
    public byte[] execute(Command command) {
        TupleRequest request = TupleRequest.decode(command.payload());
        store.memory.setBudget(command.memoryBudget());
        long dueMillis = store.nextDueMillis();
        byte[] answer = execute(request, TupleCaller.of(command), command);
        moveTimer(dueMillis, command);
        return answer;
    }

    private byte[] execute(TupleRequest request, TupleCaller caller, Command command) {
        store.accessControl.require(caller, request);
        if (request instanceof TupleRequest.RunOperations run) {
            try (UndoableEdit edit = new UndoableEdit(store, command.time())) {
                return conclude(evaluation(run.space(), caller, edit).run(run.ops()), edit, command);
            }
        }
        if (request instanceof TupleRequest.Await await) {
            return await(await, caller, command);
        }
        if (request instanceof TupleRequest.Cancel cancel) {
            return yesOrNo(dismiss(store.waiters.find(caller.session(), cancel.key()), command));
        }
        SpaceAdministration administration = new SpaceAdministration(store, extensions);
        if (request instanceof TupleRequest.ListAccess list) {
            return administration.listAccess(list);
        }
        return request instanceof TupleRequest.ListSpaces
                ? administration.listSpaces(caller).toBytes()
                : yesOrNo(administration.execute(request, caller, command));
    }

    private byte[] await(TupleRequest.Await await, TupleCaller caller, Command command) {
        try (UndoableEdit edit = new UndoableEdit(store, command.time())) {
            TupleOperationRunner runner = evaluation(await.space(), caller, edit);
            runner.admit(await.op());
            TupleReply.OperationResult found = runner.attempt(await.op());
            if (found.succeeded()) {
                return conclude(new TupleReply(true, List.of(found)), edit, command);
            }
            if (await.timeoutMillis() > 0) {
                store.waiters.requireRoom(runner.space(), caller, await);
                long ticket = command.park();
                Instant due = command.time().plusMillis(await.timeoutMillis());
                command.setTimer(ticket, due);
                store.waiters.add(new TupleWaiter(ticket, due.toEpochMilli(), runner.space(), caller, await));
            }
            return yesOrNo(false);
        }
    }

    /**
     * Commits a step if it succeeded, and serves the waiters. A large reply is sent through {@code Command.reply},
     * which says whether it can be delivered. If it cannot, the step is undone, so that a take never loses its tuples.
     */
    private byte[] conclude(TupleReply answer, UndoableEdit edit, Command command) {
        byte[] bytes = answer.toBytes();
        if (answer.applied()
                && !edit.isEmpty()
                && (bytes.length <= ALWAYS_FITS_BYTES || command.reply(command.park(), bytes))) {
            WaiterDispatcher.offer(edit.commit(), store, extensions, command);
        }
        return bytes;
    }

    @Override
    public byte[] query(Query query) {
        TupleRequest request = TupleRequest.decode(query.payload());
        TupleCaller caller = new TupleCaller(query.caller(), 0, false);
        store.accessControl.require(caller, request);
        if (request instanceof TupleRequest.ListSpaces) {
            return new SpaceAdministration(store, extensions).listSpaces(caller).toBytes();
        }
        if (request instanceof TupleRequest.RunOperations run
                && run.ops().stream().allMatch(op -> op.kind().onlyReads())) {
            return evaluation(run.space(), caller, new UndoableEdit(store, query.time()))
                    .run(run.ops())
                    .toBytes();
        }
        throw new ServiceException("A query cannot change the tuple space.");
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        store.accessControl.set(SpaceGrants.OTHERS, SpaceGrants.NONE);
        store.accessControl.set(firstClient, SpaceGrants.ALL);
    }

    /** Loans' numbers are fencing tokens, so none may be given a second time. */
    @Override
    public void onRestoredCluster(Step step) {
        store.lastNumber = Math.max(store.lastNumber, step.position());
    }

    @Override
    public void onTimer(long timer, Step step) {
        store.memory.setBudget(step.memoryBudget());
        if (timer == EXPIRY_TIMER) {
            long now = step.time().toEpochMilli();
            end(() -> store.rowExpiries.firstDue(now), () -> store.leaseExpiries.firstDue(now), step);
            moveTimer(Long.MAX_VALUE, step);
        } else {
            dismiss(store.waiters.find(timer), step);
        }
    }

    @Override
    public void onAbandoned(long ticket, Step step) {
        dismiss(store.waiters.find(ticket), step);
    }

    @Override
    public void onSessionEnd(long session, Step step) {
        store.memory.setBudget(step.memoryBudget());
        long dueMillis = store.nextDueMillis();
        end(() -> store.rowExpiries.firstOf(session), () -> store.leaseExpiries.firstOf(session), step);
        moveTimer(dueMillis, step);
    }

    /**
     * Removes the tuples and ends the loans that the suppliers give. Waiters are served only afterwards, so that none
     * is given a tuple that ends in this same step.
     */
    private void end(Supplier<@Nullable StoredTuple> rows, Supplier<@Nullable StoredLoan> leases, Step step) {
        List<StoredTuple> offered = new ArrayList<>();
        for (StoredTuple row = rows.get(); row != null; row = rows.get()) {
            offered.addAll(end(row, step));
        }
        for (StoredLoan lease = leases.get(); lease != null; lease = leases.get()) {
            store.setLease(lease.row(), null);
            offered.add(lease.row());
        }
        WaiterDispatcher.offer(offered, store, extensions, step);
    }

    private List<StoredTuple> end(StoredTuple row, Step step) {
        try (UndoableEdit edit = new UndoableEdit(store, step.time())) {
            edit.remove(row);
            edit.commit();
        }
        try (UndoableEdit edit = new UndoableEdit(store, step.time())) {
            extensions.onChange(row, null, null, edit);
            return edit.commit();
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            return List.of(); // Nobody asked for this change, so nobody can be told.
        }
    }

    private boolean dismiss(@Nullable TupleWaiter waiter, Step step) {
        if (waiter != null) {
            store.waiters.remove(waiter, step);
            step.reply(waiter.ticket(), yesOrNo(false));
        }
        return waiter != null;
    }

    /**
     * Sets the expiry timer to the earliest expiry, if that has changed. This cannot be refused: the service's only
     * other timers are those of parked commands, and far fewer parked commands than timers are allowed.
     */
    private void moveTimer(long fromMillis, Step step) {
        long dueMillis = store.nextDueMillis();
        if (dueMillis == Long.MAX_VALUE && fromMillis != dueMillis) {
            step.cancelTimer(EXPIRY_TIMER);
        } else if (dueMillis != fromMillis) {
            step.setTimer(EXPIRY_TIMER, Instant.ofEpochMilli(dueMillis));
        }
    }

    private TupleOperationRunner evaluation(String space, TupleCaller caller, UndoableEdit edit) {
        return new TupleOperationRunner(store, extensions, store.space(space), caller, edit);
    }

    private static byte[] yesOrNo(boolean yes) {
        return (yes ? TupleReply.YES : TupleReply.NO).toBytes();
    }

    /** A backup holds every tuple, so once any was not for everyone to read, only the administrator may fetch one. */
    @Override
    public boolean mayBackUp(String caller) {
        return !store.hasHeldRestrictedData && store.accessControl.of(caller).allowsReadingEverySpace();
    }

    @Override
    public long memoryUsed() {
        return store.memory.used();
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        TupleSnapshotFormat.write(store, out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        store = new TupleStore(hasher);
        TupleSnapshotFormat.read(in, store, extensions);
    }

    @Override
    public boolean executesEarly() {
        return true;
    }
}
