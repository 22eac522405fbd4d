package io.quorate.execution;

import io.quorate.QuorateException;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.chain.Slot;
import io.quorate.message.Result;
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
public final class Steps {
    private static final Result PARKED = new Result(Result.Outcome.PARKED, new byte[0]);

    private static final Result WAIT_IS_OVER = Result.waitEnded("The wait has ended, and the service gave no answer.");
    private static final Result CALLER_WAS_SILENT = Result.waitEnded(
            "The wait has ended without an answer: the replicas had not heard this client for some seconds when one was due.");

    final Agenda agenda;
    final Moment moment;
    private final GuardedService service;
    private final Set<Long> skipped;
    private final Predicate<Origin> isSilent;
    private final List<Parked> answered = new ArrayList<>();
    private @Nullable Origin met;
    private boolean hasSkipped;

    /** Creates a runner for the test kit, in which nothing is skipped and no caller goes silent. */
    public Steps(GuardedService service, Agenda agenda, Moment moment) {
        this(service, agenda, moment, Set.of(), origin -> false);
    }

    Steps(GuardedService service, Agenda agenda, Moment moment, Set<Long> skipped, Predicate<Origin> isSilent) {
        this.isSilent = isSilent;
        this.service = service;
        this.agenda = agenda;
        this.moment = moment;
        this.skipped = skipped;
    }

    Moment moment() {
        return moment;
    }

    /** The parked commands that these steps have answered. */
    public List<Parked> answered() {
        return answered;
    }

    boolean hasSkipped() {
        return hasSkipped;
    }

    /** Tells the service that its cluster starts empty. The notice takes no position of its own. */
    public void beginNewCluster(String firstClient) {
        give((told, step) -> told.onNewCluster(firstClient, step), Timers.NOBODY, false);
    }

    /** Moves the position past every number that the backup's cluster can have given out, and tells the service. */
    void beginRestoredCluster() {
        agenda.position = RestoredPosition.of(agenda.position, moment.clock().dateMillis());
        tell(Service::onRestoredCluster);
    }

    /**
     * Fires the timers that are due. The loop ends, because a timer that is set meanwhile is due only after this batch.
     */
    public void fireTimers() {
        while (agenda.timers.nextDueMillis() <= moment.agreedMillis()) {
            Timers.Timer timer = agenda.timers.takeNext();
            tell((told, step) -> told.onTimer(timer.number(), step), timer.owner(), true);
        }
    }

    /**
     * Takes the next position. It returns a failure if the step at that position is to be skipped, and otherwise null.
     */
    @Nullable
    Result advance() {
        agenda.position++;
        if (skipped.isEmpty() || !skipped.contains(agenda.position)) {
            return null;
        }
        hasSkipped = true;
        return Result.failed("An administrator had the request at position " + agenda.position + " skipped");
    }

    public Result execute(Origin origin, long bundle, int index, byte[] payload) {
        Result skip = advance();
        if (skip != null) {
            return skip;
        }
        if (!origin.equals(met)) {
            agenda.parking.meet(origin);
            met = origin;
        }
        Invocation command = new Invocation(this, agenda.position, payload, origin, bundle, index);
        Result result = service.execute(command, moment.instance(), moment.sizeLimit(origin.maxReplyBytes()));
        command.end();
        Parked parked = command.parked;
        if (parked == null) {
            return result;
        }
        if (result.outcome() == Result.Outcome.OK) {
            return PARKED;
        }
        agenda.parking.remove(parked);
        answered.remove(parked);
        return result;
    }

    Result query(Origin origin, byte[] payload) {
        Result skip = advance();
        return skip != null
                ? skip
                : service.query(origin.identity(), payload, moment, agenda.position, origin.maxReplyBytes());
    }

    /**
     * Forgets parked commands whose client has their answers or no longer waits. The service is told of the unanswered
     * ones.
     */
    public void release(long session, List<Slot> slots) {
        List<Parked> released = new ArrayList<>();
        for (Slot slot : slots) {
            Parked command = agenda.parking.find(session, slot);
            if (command != null) {
                agenda.parking.remove(command);
                released.add(command);
            }
        }
        abandon(released);
    }

    /**
     * Fails those of these parked commands that have no answer yet. This is an ordered request, so the client learns
     * for certain whether the answer or the end of the wait came first.
     */
    void endWaits(long session, List<Slot> slots) {
        List<Parked> ended = new ArrayList<>();
        for (Slot slot : slots) {
            Parked command = agenda.parking.find(session, slot);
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
        Map<Long, List<Parked>> left = new LinkedHashMap<>();
        for (long session : sessions) {
            if (agenda.parking.knows(session)) {
                left.put(session, agenda.parking.forget(session));
            }
        }
        met = null;
        left.forEach((session, commands) -> {
            abandon(commands);
            tell((told, step) -> told.onSessionEnd(session, step));
        });
    }

    /**
     * Tells the service of unanswered commands. The caller must have removed them all, so that no notice can answer
     * one.
     */
    private void abandon(List<Parked> removed) {
        for (Parked command : removed) {
            if (command.answer == null) {
                tell((told, step) -> told.onAbandoned(command.ticket, step));
            }
        }
    }

    private void tell(BiConsumer<Service, Step> notice) {
        tell(notice, Timers.NOBODY, false);
    }

    private void tell(BiConsumer<Service, Step> notice, String owner, boolean ofTimer) {
        if (advance() == null) {
            give(notice, owner, ofTimer);
        }
    }

    private void give(BiConsumer<Service, Step> notice, String owner, boolean ofTimer) {
        Turn step = new Turn(this, agenda.position, owner, ofTimer);
        service.tell(told -> notice.accept(told, step), moment.instance(), agenda.position);
        step.end();
    }

    /** Answers a parked command, and returns whether its caller will get these bytes. */
    boolean reply(long ticket, byte[] bytes) {
        Parked command = unanswered(ticket);
        if (command == null) {
            return false;
        }
        if (isSilent.test(command.origin)) {
            // The caller has probably died, so whatever the service hands to it, such as a lock, would be lost.
            answer(command, CALLER_WAS_SILENT);
            return false;
        }
        Result result = agenda.parking.hasRoomToAnswer(command, bytes.length, moment.heap())
                ? Results.of(bytes, moment.sizeLimit(command.origin.maxReplyBytes()))
                : Result.failed("The result was withheld: too many large results were in flight at once");
        answer(command, result);
        return result.outcome() == Result.Outcome.OK;
    }

    void fail(long ticket, QuorateException failure) {
        Parked command = unanswered(ticket);
        if (command != null) {
            answer(command, Results.of(failure));
        }
    }

    private @Nullable Parked unanswered(long ticket) {
        Parked command = agenda.parking.find(ticket);
        return command == null || command.answer != null ? null : command;
    }

    private void answer(Parked command, Result result) {
        agenda.parking.answer(command, result, moment.instance());
        answered.add(command);
    }
}
