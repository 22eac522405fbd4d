package io.quorate.execution.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.quorate.DeniedException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.execution.results.BatchResultBudget;
import io.quorate.execution.results.BundleResults;
import io.quorate.execution.results.ResultPacker;
import io.quorate.execution.results.UnacknowledgedResults;
import io.quorate.execution.service.BatchContext;
import io.quorate.execution.service.CallerSession;
import io.quorate.execution.service.GuardedService;
import io.quorate.execution.service.ParkedCommands;
import io.quorate.execution.service.ServiceResults;
import io.quorate.execution.service.StepRunner;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.LedgerSession;
import io.quorate.membership.Genesis;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.RequestSlot;
import io.quorate.protocol.limits.HeapShares;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Executes one batch. The ledger applies the batch and calls this listener for each bundle, whose requests are then run
 * on the service in order. Their results are hashed and kept until the client acknowledges them.
 *
 * <p>Nothing is sent or written here, because the batch may not be decided yet. Such work is collected in
 * {@link BatchEffects}.
 */
final class BatchExecutor implements Ledger.Listener {
    private static final RequestResult DONE = new RequestResult(RequestResult.Outcome.OK, new byte[0]);

    private static final RequestResult NOT_RUN = new RequestResult(
            RequestResult.Outcome.NOT_RUN,
            "The request did not run: too many large results are in flight at once".getBytes(UTF_8));

    private final Genesis genesis;
    private final GuardedService service;
    private final LibraryState state;
    private final ResultPacker packer;
    private final BatchHeader header;
    private final BatchEffects effects;
    private final StepRunner steps;
    /** The sessions that have ended since the last bundle ran, and that the service has yet to be told about. */
    private final List<Long> ended = new ArrayList<>();

    private final CostListener costs;

    private final BatchResultBudget commandBudget;
    private final BatchResultBudget queryBudget;

    private int index;

    BatchExecutor(
            Genesis genesis,
            GuardedService service,
            LibraryState state,
            ResultPacker packer,
            Batch batch,
            Set<Long> skipped,
            BatchEffects effects,
            CostListener costs) {
        this.genesis = genesis;
        this.costs = costs;
        this.service = service;
        this.state = state;
        this.packer = packer;
        this.header = batch.header();
        this.effects = effects;
        steps = new StepRunner(
                service, state.timersAndParked, BatchContext.of(state.ledger, batch), skipped, this::isSilent);
        commandBudget = BatchResultBudget.forCommands(steps.batchContext().heap());
        queryBudget = BatchResultBudget.forQueries(steps.batchContext().heap());
    }

    @Override
    public void onBegun() {
        if (header.instance() == 1) {
            announceBeginning();
            // Sessions that the service knows before its first batch came from a backup, and ended with the old
            // cluster.
            steps.end(state.timersAndParked.parkedCommands().origins().stream()
                    .map(CallerSession::number)
                    .toList());
        }
        steps.fireTimers();
    }

    private void announceBeginning() {
        if (!genesis.announcesBeginning()) {
            return;
        }
        if (genesis.initialState() == null) {
            steps.beginNewCluster(IdentityKeyUpdate.FIRST_CLIENT);
        } else {
            steps.beginRestoredCluster();
        }
    }

    private boolean isSilent(CallerSession origin) {
        LedgerSession session = state.ledger.session(origin.id());
        return session != null && state.ledger.silence().isSilent(session);
    }

    @Override
    public void onOpened(LedgerSession session) {}

    @Override
    public void onRequests(LedgerSession session, RequestBundle requests) {
        run(session, requests, List.of());
    }

    @Override
    public void onOrders(LedgerSession session, RequestBundle requests, List<RequestResult> results) {
        run(session, requests, results);
    }

    @Override
    public void onEnded(LedgerSession session) {
        state.replies.forget(session.id());
        ended.add(session.id().number(header.clusterId()));
    }

    private void tellOfEnded() {
        if (!ended.isEmpty()) {
            steps.end(ended);
            ended.clear();
        }
    }

    void finish() {
        tellOfEnded();
        effects.answeredLate.addAll(steps.answered());
        effects.checkpoint |= steps.hasSkipped(); // Then no transfer has to replay the skipped position.
    }

    /**
     * Runs one bundle. For an administrator's session, {@code obeyed} holds the results of the orders that the ledger
     * ran.
     */
    private void run(LedgerSession session, RequestBundle requests, List<RequestResult> obeyed) {
        tellOfEnded();
        CallerSession origin = new CallerSession(
                session.id().number(header.clusterId()), session.id(), session.identity(), session.maxReplyBytes());
        HeapShares heap = state.ledger.agreedHeap();
        commandBudget.switchTo(session.identity());
        queryBudget.switchTo(session.identity());
        costs.begin(session.identity(), requests);
        packer.begin(UnacknowledgedResults.mostBundleBytes(session, heap));
        index = 0;
        requests.forEach((operation, payload) -> {
            packer.add(
                    switch (operation) {
                        case COMMAND ->
                            commandBudget.isLeft()
                                    ? commandBudget.take(steps.execute(origin, requests.number(), index, payload))
                                    : NOT_RUN;
                        case QUERY -> query(origin, payload);
                        case RELEASE -> withSlots(payload, slots -> steps.release(origin.number(), slots));
                        case END_WAIT -> withSlots(payload, slots -> steps.endWaits(origin.number(), slots));
                        case AUDIT, CHECKPOINT -> orderSnapshot(origin, operation);
                        case ADMINISTER -> administer(obeyed);
                    });
            index++;
        });
        BundleResults outcome = new BundleResults(session.id(), requests.number(), header.instance(), packer.end());

        state.replies.add(session, requests.acknowledged(), outcome, heap);
        costs.end(packer.bytes());
        effects.answered.add(requests);
    }

    /** A query takes a position even if it is not run, so that skipping another query moves no command's position. */
    private RequestResult query(CallerSession origin, byte[] payload) {
        return queryBudget.isLeft()
                ? queryBudget.take(steps.query(origin, payload))
                : requireNonNullElse(steps.advance(), NOT_RUN);
    }

    private RequestResult administer(List<RequestResult> obeyed) {
        state.timersAndParked.skipPosition();
        return obeyed.isEmpty()
                ? ServiceResults.of(new DeniedException("Only an administrator may give orders"))
                : obeyed.get(index);
    }

    private static RequestResult withSlots(byte[] payload, Consumer<List<RequestSlot>> action) {
        try {
            action.accept(ByteReader.whole(
                    payload, reader -> reader.getList(ParkedCommands.SESSION_COMMANDS, RequestSlot::decode)));
            return DONE;
        } catch (MalformedException e) {
            return RequestResult.failed("The request is no list of slots");
        }
    }

    /**
     * Asks the service whether this identity may order a backup. Release 1.0.0 allowed it unless the service objected,
     * and its logs must replay to the same results.
     */
    private boolean mayBackUp(String identity) {
        return (steps.batchContext().heap() == null && !service.decidesOnBackups())
                || service.mayBackUp(identity, header.instance(), state.timersAndParked.position());
    }

    /** Runs a request for an audit or a backup. Its result is the snapshot's instance, or 0 during a cooldown. */
    private RequestResult orderSnapshot(CallerSession origin, RequestKind operation) {
        RequestResult skip = steps.advance();
        if (skip != null) {
            return skip;
        }
        String identity = origin.identity();
        if (operation == RequestKind.CHECKPOINT
                && !identity.equals(IdentityKeyUpdate.ADMINISTRATOR)
                && !mayBackUp(identity)) {
            costs.onSnapshotRefused();
            return ServiceResults.of(new DeniedException(
                    "The service does not let " + identity + " fetch a backup; the administrator always may"));
        }
        boolean resting = state.snapshotLimit.isCoolingDown(identity, state.ledger.agreedMillis());
        if (resting) {
            costs.onSnapshotRefused();
        } else {
            effects.auditors.add(identity);
            effects.audit |= operation == RequestKind.AUDIT;
            effects.backup |= operation == RequestKind.CHECKPOINT;
        }
        return new RequestResult(
                RequestResult.Outcome.OK,
                ByteBuffer.allocate(Long.BYTES)
                        .putLong(resting ? 0 : header.instance())
                        .array());
    }
}
