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

/** Takes the service through the steps of one batch. The test kit drives a service through it too. */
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

    /** For the test kit, in which nothing is skipped and no caller goes silent. */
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

    /** It ends, because a timer that is set meanwhile is due only after this batch. */
    public void fireTimers() {
        while (agenda.timers.nextDueMillis() <= moment.agreedMillis()) {
            Timers.Timer timer = agenda.timers.takeNext();
            tell((told, step) -> told.onTimer(timer.number(), step), timer.owner(), true);
        }
    }

    /** Takes the next position for a request, and gives its result if it is to be skipped. */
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

    /** The client has the answers to these commands, or no longer waits for them. */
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

    /** Ends the commands that have no answer yet. Their client learns for certain which of the two came first. */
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

    /** All are forgotten before any notice, which therefore cannot hand a result to another of them. */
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

    /** All are removed before any notice, which therefore cannot hand a result to another of them. */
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

    boolean reply(long ticket, byte[] bytes) {
        Parked command = unanswered(ticket);
        if (command == null) {
            return false;
        }
        if (isSilent.test(command.origin)) {
            // Its process has probably died, and whatever the service would hand to it would be lost.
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
