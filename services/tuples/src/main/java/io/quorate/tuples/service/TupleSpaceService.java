package io.quorate.tuples.service;

import io.quorate.Command;
import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.tuples.wire.Answer;
import io.quorate.tuples.wire.Grants;
import io.quorate.tuples.wire.Request;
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
    private static final long ENDINGS = 0;

    /** A reply of this size can always be delivered, because {@code request.max-bytes} cannot be set lower. */
    private static final int ALWAYS_FITS_BYTES = 1024;

    private final Hashes hashes = new Hashes(new SecureRandom());
    private final Extensions extensions;
    private Store store = new Store(hashes);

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
        extensions = new Extensions(policies, triggers);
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
        Request request = Request.decode(command.payload());
        store.memory.setBudget(command.memoryBudget());
        long dueMillis = store.nextDueMillis();
        byte[] answer = execute(request, Caller.of(command), command);
        moveTimer(dueMillis, command);
        return answer;
    }

    private byte[] execute(Request request, Caller caller, Command command) {
        store.rights.require(caller, request);
        if (request instanceof Request.Run run) {
            try (Edit edit = new Edit(store, command.time())) {
                return conclude(evaluation(run.space(), caller, edit).run(run.ops()), edit, command);
            }
        }
        if (request instanceof Request.Await await) {
            return await(await, caller, command);
        }
        if (request instanceof Request.Cancel cancel) {
            return yesOrNo(dismiss(store.waiters.find(caller.session(), cancel.key()), command));
        }
        Management management = new Management(store, extensions);
        if (request instanceof Request.ListAccess list) {
            return management.listAccess(list);
        }
        return request instanceof Request.Survey
                ? management.survey(caller).toBytes()
                : yesOrNo(management.obey(request, caller, command));
    }

    private byte[] await(Request.Await await, Caller caller, Command command) {
        try (Edit edit = new Edit(store, command.time())) {
            Evaluation evaluation = evaluation(await.space(), caller, edit);
            evaluation.admit(await.op());
            Answer.Found found = evaluation.attempt(await.op());
            if (found.succeeded()) {
                return conclude(new Answer(true, List.of(found)), edit, command);
            }
            if (await.timeoutMillis() > 0) {
                store.waiters.requireRoom(evaluation.space(), caller, await);
                long ticket = command.park();
                Instant due = command.time().plusMillis(await.timeoutMillis());
                command.setTimer(ticket, due);
                store.waiters.add(new Waiter(ticket, due.toEpochMilli(), evaluation.space(), caller, await));
            }
            return yesOrNo(false);
        }
    }

    /**
     * Commits a step if it succeeded, and serves the waiters. A large reply is sent through {@code Command.reply},
     * which says whether it can be delivered. If it cannot, the step is undone, so that a take never loses its tuples.
     */
    private byte[] conclude(Answer answer, Edit edit, Command command) {
        byte[] bytes = answer.toBytes();
        if (answer.applied()
                && !edit.isEmpty()
                && (bytes.length <= ALWAYS_FITS_BYTES || command.reply(command.park(), bytes))) {
            Serving.offer(edit.commit(), store, extensions, command);
        }
        return bytes;
    }

    @Override
    public byte[] query(Query query) {
        Request request = Request.decode(query.payload());
        Caller caller = new Caller(query.caller(), 0, false);
        store.rights.require(caller, request);
        if (request instanceof Request.Survey) {
            return new Management(store, extensions).survey(caller).toBytes();
        }
        if (request instanceof Request.Run run
                && run.ops().stream().allMatch(op -> op.kind().onlyReads())) {
            return evaluation(run.space(), caller, new Edit(store, query.time()))
                    .run(run.ops())
                    .toBytes();
        }
        throw new ServiceException("A query cannot change the tuple space.");
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        store.rights.set(Grants.OTHERS, Grants.NONE);
        store.rights.set(firstClient, Grants.ALL);
    }

    /** Loans' numbers are fencing tokens, so none may be given a second time. */
    @Override
    public void onRestoredCluster(Step step) {
        store.lastNumber = Math.max(store.lastNumber, step.position());
    }

    @Override
    public void onTimer(long timer, Step step) {
        store.memory.setBudget(step.memoryBudget());
        if (timer == ENDINGS) {
            long now = step.time().toEpochMilli();
            end(() -> store.rowEndings.firstDue(now), () -> store.leaseEndings.firstDue(now), step);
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
        end(() -> store.rowEndings.firstOf(session), () -> store.leaseEndings.firstOf(session), step);
        moveTimer(dueMillis, step);
    }

    /**
     * Removes the tuples and ends the loans that the suppliers give. Waiters are served only afterwards, so that none
     * is given a tuple that ends in this same step.
     */
    private void end(Supplier<@Nullable Row> rows, Supplier<@Nullable Lease> leases, Step step) {
        List<Row> offered = new ArrayList<>();
        for (Row row = rows.get(); row != null; row = rows.get()) {
            offered.addAll(end(row, step));
        }
        for (Lease lease = leases.get(); lease != null; lease = leases.get()) {
            store.setLease(lease.row(), null);
            offered.add(lease.row());
        }
        Serving.offer(offered, store, extensions, step);
    }

    private List<Row> end(Row row, Step step) {
        try (Edit edit = new Edit(store, step.time())) {
            edit.remove(row);
            edit.commit();
        }
        try (Edit edit = new Edit(store, step.time())) {
            extensions.onChange(row, null, null, edit);
            return edit.commit();
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            return List.of(); // Nobody asked for this change, so nobody can be told.
        }
    }

    private boolean dismiss(@Nullable Waiter waiter, Step step) {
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
            step.cancelTimer(ENDINGS);
        } else if (dueMillis != fromMillis) {
            step.setTimer(ENDINGS, Instant.ofEpochMilli(dueMillis));
        }
    }

    private Evaluation evaluation(String space, Caller caller, Edit edit) {
        return new Evaluation(store, extensions, store.space(space), caller, edit);
    }

    private static byte[] yesOrNo(boolean yes) {
        return (yes ? Answer.YES : Answer.NO).toBytes();
    }

    /** A backup holds every tuple, so once any was not for everyone to read, only the administrator may fetch one. */
    @Override
    public boolean mayBackUp(String caller) {
        return !store.secretive && store.rights.of(caller).allowsReadingEverySpace();
    }

    @Override
    public long memoryUsed() {
        return store.memory.used();
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        Snapshots.write(store, out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        store = new Store(hashes);
        Snapshots.read(in, store, extensions);
    }

    @Override
    public boolean executesEarly() {
        return true;
    }
}
