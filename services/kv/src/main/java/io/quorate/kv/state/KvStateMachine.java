package io.quorate.kv.state;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.codec.ByteWriter;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvOperation;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.KvSetting;
import io.quorate.kv.wire.PrefixGrants;
import io.quorate.kv.wire.ScanPage;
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
public final class KvStateMachine {
    private static final int LISTED_BYTES = 512;

    /** The timer that drops history when no write does. No lease's id can be this large. */
    private static final long TRIMMING_TIMER = Long.MAX_VALUE;

    final KvSettingValues settings = new KvSettingValues();
    final KvMemoryBudget memory = new KvMemoryBudget();
    final KvAccessControl accessControl = new KvAccessControl(memory);
    final LeaseTable leases = new LeaseTable(memory);
    final IdempotentResults results = new IdempotentResults(memory);
    final RevisionedTable table;
    final ParkedWatches watches;

    public KvStateMachine() {
        this(new ChangeHistory(0, 0));
    }

    KvStateMachine(ChangeHistory history) {
        table = new RevisionedTable(settings, leases, memory, history);
        watches = new ParkedWatches(table, memory);
    }

    public byte[] execute(Command command) {
        KvRequest request = KvRequest.decode(command.payload());
        if (!command.byAdministrator()) {
            accessControl.require(command.caller(), request);
        }
        enter(command);
        try {
            byte[] reply = request instanceof KvRequest.Idempotent idempotent
                    ? runOnce(idempotent, command)
                    : run(request, command, bytes -> requireDeliverable(bytes, command));
            table.trimToMemory();
            return reply;
        } catch (RevisionGoneException gone) {
            return gone.reply();
        }
    }

    /** Returns what counts against the memory budget. History that can be dropped to make room does not count. */
    public long memoryUsed() {
        return memory.used(table.dataBytes());
    }

    public byte[] query(Query query) {
        KvRequest request = KvRequest.decode(query.payload());
        if (!request.isRead()) {
            throw new ServiceException("A query cannot change the store; send this request as a command.");
        }
        accessControl.require(query.caller(), request);
        try {
            return read(request, query.caller());
        } catch (RevisionGoneException gone) {
            return gone.reply();
        }
    }

    /**
     * Gives the first client every right, and all others none. A cluster founded by release 1.0.0 never ran this, so
     * there everyone has every right.
     */
    public void onNewCluster(String firstClient) {
        accessControl.set(PrefixGrants.OTHERS, PrefixGrants.NONE);
        accessControl.set(firstClient, PrefixGrants.ALL);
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
        LeaseTable.StoredLease lease = leases.get(timer);
        if (lease != null) {
            end(lease, step);
        } else if (timer == TRIMMING_TIMER) {
            trim(step);
        } else {
            watches.release(-timer, step);
        }
        table.trimToMemory();
    }

    public void onAbandoned(long ticket, Step step) {
        watches.forget(ticket, step);
    }

    public boolean mayReadEverything(String caller) {
        return accessControl.of(caller).allows(KeySpan.ALL, false);
    }

    private void enter(Step step) {
        memory.setBudget(step.memoryBudget());
        table.setClocks(step);
        // Normally only a request with an idempotency key drops expired results. Without this, they could keep the
        // store full for good.
        if (memory.isOverHalfUsed(table.dataBytes())) {
            results.expire(RevisionedTable.elapsedMillis(step) - settings.get(KvSetting.IDEMPOTENCY_MILLIS));
        }
    }

    private byte[] runOnce(KvRequest.Idempotent idempotent, Command command) {
        UnaryOperator<byte[]> requireRoom = reply -> {
            memory.requireRoomToHold(
                    command.caller(), IdempotentResults.heapBytes(idempotent.key(), reply), table.dataBytes());
            return requireDeliverable(reply, command);
        };
        return results.runOnce(
                command,
                idempotent,
                settings.get(KvSetting.IDEMPOTENCY_MILLIS),
                () -> run(idempotent.request(), command, requireRoom));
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
    private byte[] run(KvRequest request, Command command, UnaryOperator<byte[]> admit) {
        String caller = command.caller();
        if (request.isRead()) {
            return admit.apply(read(request, caller));
        }
        if (request instanceof KvOperation op) {
            return write(
                    caller,
                    command,
                    () -> admit.apply(KvOperationRunner.of(op, table, leases, caller, command.maxResultBytes())));
        }
        if (request instanceof KvRequest.Transact transact) {
            return write(
                    caller,
                    command,
                    () -> admit.apply(KvOperationRunner.of(transact, table, leases, caller, command.maxResultBytes())));
        }
        if (request instanceof KvRequest.DeleteRangeStep clear) {
            return write(caller, command, () -> admit.apply(KvOperationRunner.clear(table, clear.span())));
        }
        if (request instanceof KvRequest.Rewind rewind) {
            settings.requireRetention();
            return write(caller, command, () -> admit.apply(new RewindStep(table, leases, rewind).run()));
        }
        if (request instanceof KvRequest.Watch watch) {
            return watches.watch(command, watch);
        }
        if (request instanceof KvRequest.GrantLease grant) {
            return grant(grant, command, admit);
        }
        if (request instanceof KvRequest.RenewLease renew) {
            return withLease(renew.lease(), caller, lease -> prolong(lease, command));
        }
        if (request instanceof KvRequest.RevokeLease revoke) {
            return withLease(revoke.lease(), caller, lease -> end(lease, command));
        }
        return administer(request, command);
    }

    private byte[] read(KvRequest request, String caller) {
        if (request instanceof KvOperation op) {
            return KvOperationRunner.of(op, table, leases, caller, Integer.MAX_VALUE);
        }
        if (request instanceof KvRequest.Scan scan) {
            return PagedReads.scan(table, scan);
        }
        if (request instanceof KvRequest.Transact transact) {
            return KvOperationRunner.of(transact, table, leases, caller, Integer.MAX_VALUE);
        }
        if (request instanceof KvRequest.Versions versions) {
            settings.requireRetention();
            return PagedReads.versions(table, versions);
        }
        ChangeHistory history = table.history();
        if (request instanceof KvRequest.RevisionAt at) {
            return done().putLong(history.revisionAt(at.timeMillis())).toBytes();
        }
        ByteWriter status = done().putLong(table.revision())
                .putLong(history.oldestRevision())
                .putLong(table.size())
                .putLong(table.bytes())
                .putLong(history.bytes());
        return accessControl.of(caller).write(settings.write(status)).toBytes();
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
        watches.wake(changes, step);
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
        write("", step, () -> RevisionedTable.NOTHING);
    }

    private byte[] grant(KvRequest.GrantLease grant, Command command, UnaryOperator<byte[]> admit) {
        long revision = grant.revision() == KvRequest.NOW ? table.revision() : grant.revision();
        table.requireReadable(revision);
        memory.requireRoomToHold(command.caller(), LeaseTable.HEAP_BYTES, table.dataBytes());
        long id = leases.lastId() + 1;
        byte[] reply = admit.apply(done().putLong(id).putLong(revision).toBytes());
        long heldRevision = grant.holds() ? revision : LeaseTable.NO_HOLD;
        leases.requireRoom(command.caller(), heldRevision);
        // Setting the timer can be refused too. It comes first, so that no lease is left that never expires.
        command.setTimer(id, command.time().plusMillis(grant.lifeMillis()));
        leases.grant(command.caller(), grant.lifeMillis(), heldRevision);
        return reply;
    }

    private byte[] withLease(long id, String caller, Consumer<LeaseTable.StoredLease> action) {
        LeaseTable.StoredLease lease = leases.owned(id, caller);
        if (lease != null) {
            action.accept(lease);
        }
        return done().putBoolean(lease != null).toBytes();
    }

    private static void prolong(LeaseTable.StoredLease lease, Step step) {
        step.setTimer(lease.id(), step.time().plusMillis(lease.lifeMillis()));
    }

    /**
     * Ends a lease and deletes its keys. The deletions are recorded as the owner's, so a rewind of that identity's
     * changes includes them.
     */
    private void end(LeaseTable.StoredLease lease, Step step) {
        step.cancelTimer(lease.id());
        leases.remove(lease);
        write(lease.owner(), step, () -> {
            lease.keys().forEach(table::delete);
            return RevisionedTable.NOTHING;
        });
    }

    private int endSome(String owner, Step step) {
        List<LeaseTable.StoredLease> some = new ArrayList<>();
        int work = 0;
        for (Iterator<LeaseTable.StoredLease> all = leases.all().iterator();
                all.hasNext() && work < KvLimits.STEP_KEYS; ) {
            LeaseTable.StoredLease lease = all.next();
            if (lease.owner().equals(owner)) {
                some.add(lease);
                work += 1 + lease.keys().size();
            }
        }
        some.forEach(lease -> end(lease, step));
        return some.size();
    }

    private byte[] administer(KvRequest request, Command command) {
        if (request instanceof KvRequest.Configure configure) {
            configure(configure.setting(), configure.value());
            trim(command);
            return done().toBytes();
        }
        if (request instanceof KvRequest.RevokeAllLeases revoke) {
            return done().putInt(endSome(revoke.identity(), command)).toBytes();
        }
        if (request instanceof KvRequest.SetGrants setGrants) {
            accessControl.set(setGrants.identity(), setGrants.grants());
            watches.releaseAllOf(setGrants.identity(), command);
            return done().toBytes();
        }
        PagedReads.PageBuilder page = new PagedReads.PageBuilder(LISTED_BYTES, true);
        for (var own : accessControl
                .all()
                .tailMap(((KvRequest.ListGrants) request).after(), false)
                .entrySet()) {
            if (!page.add(own.getValue()
                    .write(KvEncoding.newWriter().putBytes(KvEncoding.nameBytes(own.getKey())))
                    .toBytes())) {
                break;
            }
        }
        return ScanPage.writeRows(page.rows, done()).toBytes();
    }

    /**
     * Changes a setting if memory allows. Turning retention on, or lengthening it, needs room for the changes that it
     * keeps, and for recording the deletion of every key.
     */
    private void configure(KvSetting setting, long value) {
        long valueBefore = settings.get(setting);
        long dataBytesBefore = table.dataBytes();
        settings.set(setting, value);
        if (!memory.admits(dataBytesBefore, table.dataBytes())) {
            settings.set(setting, valueBefore);
            throw memory.full("Retention needs room to keep the deletion of every key. Delete some keys first");
        }
    }

    private static ByteWriter done() {
        return KvEncoding.newWriter().putByte(KvRequest.DONE);
    }
}
