package io.quorate.execution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.quorate.DeniedException;
import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.HeapShares;
import io.quorate.chain.Operation;
import io.quorate.chain.Order;
import io.quorate.chain.Requests;
import io.quorate.chain.Slot;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import io.quorate.membership.Genesis;
import io.quorate.message.Result;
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
final class BatchRun implements Ledger.Listener {
    private static final Result DONE = new Result(Result.Outcome.OK, new byte[0]);

    private static final Result NOT_RUN = new Result(
            Result.Outcome.NOT_RUN,
            "The request did not run: too many large results are in flight at once".getBytes(UTF_8));

    private final Genesis genesis;
    private final GuardedService service;
    private final Preamble state;
    private final Packer packer;
    private final BatchHeader header;
    private final BatchEffects effects;
    private final Steps steps;
    /** The sessions that have ended since the last bundle ran, and that the service has yet to be told about. */
    private final List<Long> ended = new ArrayList<>();

    private final Costs costs;

    private final ResultRoom commandRoom;
    private final ResultRoom queryRoom;

    private int index;

    BatchRun(
            Genesis genesis,
            GuardedService service,
            Preamble state,
            Packer packer,
            Batch batch,
            Set<Long> skipped,
            BatchEffects effects,
            Costs costs) {
        this.genesis = genesis;
        this.costs = costs;
        this.service = service;
        this.state = state;
        this.packer = packer;
        this.header = batch.header();
        this.effects = effects;
        steps = new Steps(service, state.agenda, Moment.of(state.ledger, batch), skipped, this::isSilent);
        commandRoom = ResultRoom.forCommands(steps.moment().heap());
        queryRoom = ResultRoom.forQueries(steps.moment().heap());
    }

    @Override
    public void onBegun() {
        if (header.instance() == 1) {
            announceBeginning();
            // Sessions that the service knows before its first batch came from a backup, and ended with the old
            // cluster.
            steps.end(state.agenda.parking().origins().stream()
                    .map(Origin::number)
                    .toList());
        }
        steps.fireTimers();
    }

    private void announceBeginning() {
        if (!genesis.announcesBeginning()) {
            return;
        }
        if (genesis.initialState() == null) {
            steps.beginNewCluster(Order.FIRST_CLIENT);
        } else {
            steps.beginRestoredCluster();
        }
    }

    private boolean isSilent(Origin origin) {
        Session session = state.ledger.session(origin.id());
        return session != null && state.ledger.silence().isSilent(session);
    }

    @Override
    public void onOpened(Session session) {}

    @Override
    public void onRequests(Session session, Requests requests) {
        run(session, requests, List.of());
    }

    @Override
    public void onOrders(Session session, Requests requests, List<Result> results) {
        run(session, requests, results);
    }

    @Override
    public void onEnded(Session session) {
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
    private void run(Session session, Requests requests, List<Result> obeyed) {
        tellOfEnded();
        Origin origin = new Origin(
                session.id().number(header.clusterId()), session.id(), session.identity(), session.maxReplyBytes());
        HeapShares heap = state.ledger.agreedHeap();
        commandRoom.turnTo(session.identity());
        queryRoom.turnTo(session.identity());
        costs.begin(session.identity(), requests);
        packer.begin(Replies.mostBundleBytes(session, heap));
        index = 0;
        requests.forEach((operation, payload) -> {
            packer.add(
                    switch (operation) {
                        case COMMAND ->
                            commandRoom.isLeft()
                                    ? commandRoom.take(steps.execute(origin, requests.number(), index, payload))
                                    : NOT_RUN;
                        case QUERY -> query(origin, payload);
                        case RELEASE -> withSlots(payload, slots -> steps.release(origin.number(), slots));
                        case END_WAIT -> withSlots(payload, slots -> steps.endWaits(origin.number(), slots));
                        case AUDIT, CHECKPOINT -> orderSnapshot(origin, operation);
                        case ADMINISTER -> administer(obeyed);
                    });
            index++;
        });
        Outcome outcome = new Outcome(session.id(), requests.number(), header.instance(), packer.end());

        state.replies.add(session, requests.acknowledged(), outcome, heap);
        costs.end(packer.bytes());
        effects.answered.add(requests);
    }

    /** A query takes a position even if it is not run, so that skipping another query moves no command's position. */
    private Result query(Origin origin, byte[] payload) {
        return queryRoom.isLeft()
                ? queryRoom.take(steps.query(origin, payload))
                : requireNonNullElse(steps.advance(), NOT_RUN);
    }

    private Result administer(List<Result> obeyed) {
        state.agenda.skipPosition();
        return obeyed.isEmpty()
                ? Results.of(new DeniedException("Only an administrator may give orders"))
                : obeyed.get(index);
    }

    private static Result withSlots(byte[] payload, Consumer<List<Slot>> action) {
        try {
            action.accept(Source.whole(payload, source -> source.getList(Parking.SESSION_COMMANDS, Slot::decode)));
            return DONE;
        } catch (MalformedException e) {
            return Result.failed("The request is no list of slots");
        }
    }

    /**
     * Asks the service whether this identity may order a backup. Release 1.0.0 allowed it unless the service objected,
     * and its logs must replay to the same results.
     */
    private boolean mayBackUp(String identity) {
        return (steps.moment().heap() == null && !service.decidesOnBackups())
                || service.mayBackUp(identity, header.instance(), state.agenda.position());
    }

    /** Runs a request for an audit or a backup. Its result is the snapshot's instance, or 0 during a cooldown. */
    private Result orderSnapshot(Origin origin, Operation operation) {
        Result skip = steps.advance();
        if (skip != null) {
            return skip;
        }
        String identity = origin.identity();
        if (operation == Operation.CHECKPOINT && !identity.equals(Order.ADMINISTRATOR) && !mayBackUp(identity)) {
            costs.onSnapshotRefused();
            return Results.of(new DeniedException(
                    "The service does not let " + identity + " fetch a backup; the administrator always may"));
        }
        boolean resting = state.rests.isResting(identity, state.ledger.agreedMillis());
        if (resting) {
            costs.onSnapshotRefused();
        } else {
            effects.auditors.add(identity);
            effects.audit |= operation == Operation.AUDIT;
            effects.backup |= operation == Operation.CHECKPOINT;
        }
        return new Result(
                Result.Outcome.OK,
                ByteBuffer.allocate(Long.BYTES)
                        .putLong(resting ? 0 : header.instance())
                        .array());
    }
}
