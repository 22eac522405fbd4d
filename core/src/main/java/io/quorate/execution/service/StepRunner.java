package io.quorate.execution.service;

import io.quorate.QuorateException;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.RequestSlot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of one batch on the service. A step is a command, an ordered query, or a notice such as a fired timer
 * or the end of a session. The test kit drives services through this class too, so they behave there as they do on a
 * replica.
 *
 * <p>Each step takes the next position, even if an administrator has ordered it skipped. Skipping a request therefore
 * does not renumber the requests after it.
 */
public final class StepRunner {
    private static final RequestResult PARKED = new RequestResult(RequestResult.Outcome.PARKED, new byte[0]);

    private static final RequestResult WAIT_IS_OVER =
            RequestResult.waitEnded("The wait has ended, and the service gave no answer.");
    private static final RequestResult CALLER_WAS_SILENT = RequestResult.waitEnded(
            "The wait has ended without an answer: the replicas had not heard this client for some seconds when one was due.");

    final TimersAndParked timersAndParked;
    final BatchContext batchContext;
    private final GuardedService service;
    private final Set<Long> skipped;
    private final Predicate<CallerSession> isSilent;
    private final List<ParkedCommand> answered = new ArrayList<>();
    private @Nullable CallerSession lastRegistered;
    private boolean hasSkipped;

    /** Creates a runner for the test kit, in which nothing is skipped and no caller goes silent. */
    public StepRunner(GuardedService service, TimersAndParked timersAndParked, BatchContext batchContext) {
        this(service, timersAndParked, batchContext, Set.of(), origin -> false);
    }

    public StepRunner(
            GuardedService service,
            TimersAndParked timersAndParked,
            BatchContext batchContext,
            Set<Long> skipped,
            Predicate<CallerSession> isSilent) {
        this.isSilent = isSilent;
        this.service = service;
        this.timersAndParked = timersAndParked;
        this.batchContext = batchContext;
        this.skipped = skipped;
    }

    public BatchContext batchContext() {
        return batchContext;
    }

    /** The parked commands that these steps have answered. */
    public List<ParkedCommand> answered() {
        return answered;
    }

    public boolean hasSkipped() {
        return hasSkipped;
    }

    /** Tells the service that its cluster starts empty. The notice takes no position of its own. */
    public void beginNewCluster(String firstClient) {
        give((told, step) -> told.onNewCluster(firstClient, step), ServiceTimers.NOBODY, false);
    }

    /** Moves the position past every number that the backup's cluster can have given out, and tells the service. */
    public void beginRestoredCluster() {
        timersAndParked.position = RestoredPosition.of(
                timersAndParked.position, batchContext.clock().dateMillis());
        tell(Service::onRestoredCluster);
    }

    /**
     * Fires the timers that are due. The loop ends, because a timer that is set meanwhile is due only after this batch.
     */
    public void fireTimers() {
        while (timersAndParked.timers.nextDueMillis() <= batchContext.agreedMillis()) {
            ServiceTimers.Timer timer = timersAndParked.timers.takeNext();
            tell((told, step) -> told.onTimer(timer.number(), step), timer.owner(), true);
        }
    }

    /**
     * Takes the next position. It returns a failure if the step at that position is to be skipped, and otherwise null.
     */
    public @Nullable RequestResult advance() {
        timersAndParked.position++;
        if (skipped.isEmpty() || !skipped.contains(timersAndParked.position)) {
            return null;
        }
        hasSkipped = true;
        return RequestResult.failed(
                "An administrator had the request at position " + timersAndParked.position + " skipped");
    }

    public RequestResult execute(CallerSession origin, long bundle, int index, byte[] payload) {
        RequestResult skip = advance();
        if (skip != null) {
            return skip;
        }
        if (!origin.equals(lastRegistered)) {
            timersAndParked.parkedCommands.registerSession(origin);
            lastRegistered = origin;
        }
        CommandContext command = new CommandContext(this, timersAndParked.position, payload, origin, bundle, index);
        RequestResult result =
                service.execute(command, batchContext.instance(), batchContext.sizeLimit(origin.maxReplyBytes()));
        command.end();
        ParkedCommand parked = command.parked;
        if (parked == null) {
            return result;
        }
        if (result.outcome() == RequestResult.Outcome.OK) {
            return PARKED;
        }
        timersAndParked.parkedCommands.remove(parked);
        answered.remove(parked);
        return result;
    }

    public RequestResult query(CallerSession origin, byte[] payload) {
        RequestResult skip = advance();
        return skip != null
                ? skip
                : service.query(
                        origin.identity(), payload, batchContext, timersAndParked.position, origin.maxReplyBytes());
    }

    /**
     * Forgets parked commands whose client has their answers or no longer waits. The service is told of the unanswered
     * ones.
     */
    public void release(long session, List<RequestSlot> slots) {
        List<ParkedCommand> released = new ArrayList<>();
        for (RequestSlot slot : slots) {
            ParkedCommand command = timersAndParked.parkedCommands.find(session, slot);
            if (command != null) {
                timersAndParked.parkedCommands.remove(command);
                released.add(command);
            }
        }
        abandon(released);
    }

    /**
     * Fails those of these parked commands that have no answer yet. This is an ordered request, so the client learns
     * for certain whether the answer or the end of the wait came first.
     */
    public void endWaits(long session, List<RequestSlot> slots) {
        List<ParkedCommand> ended = new ArrayList<>();
        for (RequestSlot slot : slots) {
            ParkedCommand command = timersAndParked.parkedCommands.find(session, slot);
            if (command != null && command.answer == null) {
                answer(command, WAIT_IS_OVER);
                ended.add(command);
            }
        }
        ended.forEach(command -> tell((told, step) -> told.onAbandoned(command.ticket, step)));
    }

    /**
     * Ends these sessions, and tells the service. All are removed before the first notice, so that the service cannot
     * hand something to a parked command of another session that is ending too.
     */
    public void end(List<Long> sessions) {
        Map<Long, List<ParkedCommand>> left = new LinkedHashMap<>();
        for (long session : sessions) {
            if (timersAndParked.parkedCommands.knows(session)) {
                left.put(session, timersAndParked.parkedCommands.forget(session));
            }
        }
        lastRegistered = null;
        left.forEach((session, commands) -> {
            abandon(commands);
            tell((told, step) -> told.onSessionEnd(session, step));
        });
    }

    /**
     * Tells the service of unanswered commands. The caller must have removed them all, so that no notice can answer
     * one.
     */
    private void abandon(List<ParkedCommand> removed) {
        for (ParkedCommand command : removed) {
            if (command.answer == null) {
                tell((told, step) -> told.onAbandoned(command.ticket, step));
            }
        }
    }

    private void tell(BiConsumer<Service, Step> notice) {
        tell(notice, ServiceTimers.NOBODY, false);
    }

    private void tell(BiConsumer<Service, Step> notice, String owner, boolean ofTimer) {
        if (advance() == null) {
            give(notice, owner, ofTimer);
        }
    }

    private void give(BiConsumer<Service, Step> notice, String owner, boolean ofTimer) {
        StepContext step = new StepContext(this, timersAndParked.position, owner, ofTimer);
        service.deliverNotice(told -> notice.accept(told, step), batchContext.instance(), timersAndParked.position);
        step.end();
    }

    /** Answers a parked command, and returns whether its caller will get these bytes. */
    boolean reply(long ticket, byte[] bytes) {
        ParkedCommand command = unanswered(ticket);
        if (command == null) {
            return false;
        }
        if (isSilent.test(command.origin)) {
            // The caller has probably died, so whatever the service hands to it, such as a lock, would be lost.
            answer(command, CALLER_WAS_SILENT);
            return false;
        }
        RequestResult result = timersAndParked.parkedCommands.hasRoomToAnswer(
                        command, bytes.length, batchContext.heap())
                ? ServiceResults.of(bytes, batchContext.sizeLimit(command.origin.maxReplyBytes()))
                : RequestResult.failed("The result was withheld: too many large results were in flight at once");
        answer(command, result);
        return result.outcome() == RequestResult.Outcome.OK;
    }

    void fail(long ticket, QuorateException failure) {
        ParkedCommand command = unanswered(ticket);
        if (command != null) {
            answer(command, ServiceResults.of(failure));
        }
    }

    private @Nullable ParkedCommand unanswered(long ticket) {
        ParkedCommand command = timersAndParked.parkedCommands.find(ticket);
        return command == null || command.answer != null ? null : command;
    }

    private void answer(ParkedCommand command, RequestResult result) {
        timersAndParked.parkedCommands.answer(command, result, batchContext.instance());
        answered.add(command);
    }
}
