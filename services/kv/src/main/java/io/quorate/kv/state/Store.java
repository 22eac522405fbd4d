package io.quorate.kv.state;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.codec.Sink;
import io.quorate.kv.wire.Grants;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Op;
import io.quorate.kv.wire.Page;
import io.quorate.kv.wire.Request;
import io.quorate.kv.wire.Setting;
import io.quorate.kv.wire.Span;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The store's replicated state machine. It decodes each request, checks the caller's rights, and hands the request to
 * the part of the state that it concerns.
 *
 * <p>A request takes effect completely or not at all. Its reply is built and checked for size before its writes are
 * committed, so a client is never told of a failure after its write has happened.
 *
 * <p>The service's timers are shared out by number. A lease's timer is its id, which is positive. A watch's is the
 * negative of its ticket. One more timer trims the history.
 */
public final class Store {
    private static final int LISTED_BYTES = 512;

    /** The timer that drops history when no write does. No lease's id can be this large. */
    private static final long TRIMMING_TIMER = Long.MAX_VALUE;

    final Settings settings = new Settings();
    final Memory memory = new Memory();
    final Rights rights = new Rights(memory);
    final Leases leases = new Leases(memory);
    final Receipts receipts = new Receipts(memory);
    final Table table;
    final Watchers watchers;

    public Store() {
        this(new History(0, 0));
    }

    Store(History history) {
        table = new Table(settings, leases, memory, history);
        watchers = new Watchers(table, memory);
    }

    public byte[] execute(Command command) {
        Request request = Request.decode(command.payload());
        if (!command.byAdministrator()) {
            rights.require(command.caller(), request);
        }
        enter(command);
        try {
            byte[] reply = request instanceof Request.Once once
                    ? runOnce(once, command)
                    : run(request, command, bytes -> requireDeliverable(bytes, command));
            table.trimToMemory();
            return reply;
        } catch (Gone gone) {
            return gone.reply();
        }
    }

    /** Returns what counts against the memory budget. History that can be dropped to make room does not count. */
    public long memoryUsed() {
        return memory.used(table.dataBytes());
    }

    public byte[] query(Query query) {
        Request request = Request.decode(query.payload());
        if (!request.isRead()) {
            throw new ServiceException("A query cannot change the store; send this request as a command.");
        }
        rights.require(query.caller(), request);
        try {
            return read(request, query.caller());
        } catch (Gone gone) {
            return gone.reply();
        }
    }

    /**
     * Gives the first client every right, and all others none. A cluster founded by release 1.0.0 never ran this, so
     * there everyone has every right.
     */
    public void onNewCluster(String firstClient) {
        rights.set(Grants.OTHERS, Grants.NONE);
        rights.set(firstClient, Grants.ALL);
    }

    /**
     * Skips past every revision and lease id that the old cluster may have given out after its backup. Revisions serve
     * as fencing tokens, so none may be used twice.
     */
    public void onRestoredCluster(Step step) {
        leases.skipThrough(Math.max(leases.lastId(), step.position()));
        table.skipTo(step.position());
    }

    public void onTimer(long timer, Step step) {
        enter(step);
        Leases.Lease lease = leases.get(timer);
        if (lease != null) {
            end(lease, step);
        } else if (timer == TRIMMING_TIMER) {
            trim(step);
        } else {
            watchers.release(-timer, step);
        }
        table.trimToMemory();
    }

    public void onAbandoned(long ticket, Step step) {
        watchers.forget(ticket, step);
    }

    public boolean mayReadEverything(String caller) {
        return rights.of(caller).allows(Span.ALL, false);
    }

    private void enter(Step step) {
        memory.setBudget(step.memoryBudget());
        table.setClocks(step);
        // Normally only a request with an idempotency key drops expired results. Without this, they could keep the
        // store full for good.
        if (memory.isOverHalfUsed(table.dataBytes())) {
            receipts.expire(Table.elapsedMillis(step) - settings.get(Setting.IDEMPOTENCY_MILLIS));
        }
    }

    private byte[] runOnce(Request.Once once, Command command) {
        UnaryOperator<byte[]> requireRoom = reply -> {
            memory.requireRoomToHold(command.caller(), Receipts.heapBytes(once.key(), reply), table.dataBytes());
            return requireDeliverable(reply, command);
        };
        return receipts.settle(
                command,
                once,
                settings.get(Setting.IDEMPOTENCY_MILLIS),
                () -> run(once.request(), command, requireRoom));
    }

    private static byte[] requireDeliverable(byte[] reply, Command command) {
        if (reply.length > command.maxResultBytes()) {
            throw new RefusedException("The results would have " + reply.length
                    + " bytes, and request.max-bytes and the replicas' heap allow " + command.maxResultBytes()
                    + ". Read less at once.");
        }
        return reply;
    }

    /**
     * Runs a request, and returns its reply.
     *
     * @param admit returns its argument if that reply can be sent and stored, and otherwise throws before the
     *     request takes effect
     */
    private byte[] run(Request request, Command command, UnaryOperator<byte[]> admit) {
        String caller = command.caller();
        if (request.isRead()) {
            return admit.apply(read(request, caller));
        }
        if (request instanceof Op op) {
            return write(
                    caller,
                    command,
                    () -> admit.apply(Evaluation.of(op, table, leases, caller, command.maxResultBytes())));
        }
        if (request instanceof Request.Transact transact) {
            return write(
                    caller,
                    command,
                    () -> admit.apply(Evaluation.of(transact, table, leases, caller, command.maxResultBytes())));
        }
        if (request instanceof Request.Clear clear) {
            return write(caller, command, () -> admit.apply(Evaluation.clear(table, clear.span())));
        }
        if (request instanceof Request.Rewind rewind) {
            settings.requireRetention();
            return write(caller, command, () -> admit.apply(new Rewinding(table, leases, rewind).run()));
        }
        if (request instanceof Request.Watch watch) {
            return watchers.watch(command, watch);
        }
        if (request instanceof Request.Grant grant) {
            return grant(grant, command, admit);
        }
        if (request instanceof Request.Renew renew) {
            return withLease(renew.lease(), caller, lease -> prolong(lease, command));
        }
        if (request instanceof Request.Revoke revoke) {
            return withLease(revoke.lease(), caller, lease -> end(lease, command));
        }
        return administer(request, command);
    }

    private byte[] read(Request request, String caller) {
        if (request instanceof Op op) {
            return Evaluation.of(op, table, leases, caller, Integer.MAX_VALUE);
        }
        if (request instanceof Request.Scan scan) {
            return Pages.scan(table, scan);
        }
        if (request instanceof Request.Transact transact) {
            return Evaluation.of(transact, table, leases, caller, Integer.MAX_VALUE);
        }
        if (request instanceof Request.Versions versions) {
            settings.requireRetention();
            return Pages.versions(table, versions);
        }
        History history = table.history();
        if (request instanceof Request.RevisionAt at) {
            return done().putLong(history.revisionAt(at.timeMillis())).toBytes();
        }
        Sink status = done().putLong(table.revision())
                .putLong(history.oldestRevision())
                .putLong(table.size())
                .putLong(table.bytes())
                .putLong(history.bytes());
        return rights.of(caller).write(settings.write(status)).toBytes();
    }

    /**
     * Runs {@code body}, and commits its changes as one revision, or rolls them back if anything throws. After a commit
     * it answers the waiting watches and trims the history.
     */
    private byte[] write(String writer, Step step, Supplier<byte[]> body) {
        table.begin(writer);
        byte[] reply;
        int changes;
        try {
            reply = body.get();
            changes = table.commit();
        } catch (RuntimeException e) {
            table.rollBack();
            throw e;
        }
        watchers.wake(changes, step);
        table.trim();
        table.overdueMillis().ifPresent(due -> scheduleTrimming(due, step));
        return reply;
    }

    private static void scheduleTrimming(long dueElapsedMillis, Step step) {
        try {
            step.setTimer(TRIMMING_TIMER, Instant.ofEpochMilli(dueElapsedMillis).plus(step.timeSkipped()));
        } catch (RefusedException e) {
            // The caller has used up its share of timers. Its write has been committed, so it must not be reported as
            // refused. The next write, or the end of any lease, trims the history and sets the timer again.
        }
    }

    /** Trims the history, by committing an empty write. */
    private void trim(Step step) {
        write("", step, () -> Table.NOTHING);
    }

    private byte[] grant(Request.Grant grant, Command command, UnaryOperator<byte[]> admit) {
        long revision = grant.revision() == Request.NOW ? table.revision() : grant.revision();
        table.requireReadable(revision);
        memory.requireRoomToHold(command.caller(), Leases.HEAP_BYTES, table.dataBytes());
        long id = leases.lastId() + 1;
        byte[] reply = admit.apply(done().putLong(id).putLong(revision).toBytes());
        long heldRevision = grant.holds() ? revision : Leases.NO_HOLD;
        leases.requireRoom(command.caller(), heldRevision);
        // Setting the timer can be refused too. It comes first, so that no lease is left that never expires.
        command.setTimer(id, command.time().plusMillis(grant.lifeMillis()));
        leases.grant(command.caller(), grant.lifeMillis(), heldRevision);
        return reply;
    }

    private byte[] withLease(long id, String caller, Consumer<Leases.Lease> action) {
        Leases.Lease lease = leases.owned(id, caller);
        if (lease != null) {
            action.accept(lease);
        }
        return done().putBoolean(lease != null).toBytes();
    }

    private static void prolong(Leases.Lease lease, Step step) {
        step.setTimer(lease.id(), step.time().plusMillis(lease.lifeMillis()));
    }

    /**
     * Ends a lease and deletes its keys. The deletions are recorded as the owner's, so a rewind of that identity's
     * changes includes them.
     */
    private void end(Leases.Lease lease, Step step) {
        step.cancelTimer(lease.id());
        leases.remove(lease);
        write(lease.owner(), step, () -> {
            lease.keys().forEach(table::delete);
            return Table.NOTHING;
        });
    }

    private int endSome(String owner, Step step) {
        List<Leases.Lease> some = new ArrayList<>();
        int work = 0;
        for (Iterator<Leases.Lease> all = leases.all().iterator(); all.hasNext() && work < Limits.STEP_KEYS; ) {
            Leases.Lease lease = all.next();
            if (lease.owner().equals(owner)) {
                some.add(lease);
                work += 1 + lease.keys().size();
            }
        }
        some.forEach(lease -> end(lease, step));
        return some.size();
    }

    private byte[] administer(Request request, Command command) {
        if (request instanceof Request.Configure configure) {
            configure(configure.setting(), configure.value());
            trim(command);
            return done().toBytes();
        }
        if (request instanceof Request.RevokeAll revoke) {
            return done().putInt(endSome(revoke.identity(), command)).toBytes();
        }
        if (request instanceof Request.Permit permit) {
            rights.set(permit.identity(), permit.grants());
            watchers.releaseAllOf(permit.identity(), command);
            return done().toBytes();
        }
        Pages.Filling page = new Pages.Filling(LISTED_BYTES, true);
        for (var own : rights.all()
                .tailMap(((Request.ListGrants) request).after(), false)
                .entrySet()) {
            if (!page.add(own.getValue()
                    .write(KvEncoding.newWriter().putBytes(KvEncoding.nameBytes(own.getKey())))
                    .toBytes())) {
                break;
            }
        }
        return Page.writeRows(page.rows, done()).toBytes();
    }

    /**
     * Changes a setting if memory allows. Turning retention on, or lengthening it, needs room for the changes that it
     * keeps, and for recording the deletion of every key.
     */
    private void configure(Setting setting, long value) {
        long valueBefore = settings.get(setting);
        long dataBytesBefore = table.dataBytes();
        settings.set(setting, value);
        if (!memory.admits(dataBytesBefore, table.dataBytes())) {
            settings.set(setting, valueBefore);
            throw memory.full("Retention needs room to keep the deletion of every key. Delete some keys first");
        }
    }

    private static Sink done() {
        return KvEncoding.newWriter().putByte(Request.DONE);
    }
}
