package io.quorate.testkit.simulation.service;

import io.quorate.Command;
import io.quorate.QuorateException;
import io.quorate.Step;
import io.quorate.execution.service.ServiceResults;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;

/**
 * The {@link Step} that a service under test is given. It records the service's timers and replies as text, so that
 * copies can be compared. Replies to parked commands go to the surrounding {@link HashService}, which answers the
 * client with its own result.
 */
class RecordingStep implements Step {
    /**
     * Answers the parked command with this ticket on behalf of the service, and returns whether its caller will get the
     * answer.
     */
    private final LongPredicate answer;

    private final Step step;
    private final StringBuilder actions = new StringBuilder();

    RecordingStep(Step step, LongPredicate answer) {
        this.step = step;
        this.answer = answer;
    }

    final String actions() {
        return actions.toString();
    }

    @Override
    public final long position() {
        return step.position();
    }

    @Override
    public final Instant time() {
        return step.time();
    }

    @Override
    public final Instant date() {
        return step.date();
    }

    @Override
    public final Duration timeSkipped() {
        return step.timeSkipped();
    }

    @Override
    public final long memoryBudget() {
        return step.memoryBudget();
    }

    @Override
    public final int serviceVersion() {
        return step.serviceVersion();
    }

    @Override
    public final Random random() {
        return step.random();
    }

    @Override
    public final void setTimer(long timer, Instant due) {
        actions.append(", timer ").append(timer).append(" set for ").append(due);
        step.setTimer(timer, due);
    }

    @Override
    public final void cancelTimer(long timer) {
        actions.append(", timer ").append(timer).append(" cancelled");
        step.cancelTimer(timer);
    }

    @Override
    public final boolean reply(long ticket, byte[] result) {
        actions.append(", ticket ").append(ticket).append(" given ").append(ServiceUnderTest.describe(result));
        return answer.test(ticket);
    }

    @Override
    public final void fail(long ticket, QuorateException failure) {
        actions.append(", ticket ")
                .append(ticket)
                .append(" given ")
                .append(ServiceUnderTest.describe(ServiceResults.of(failure)));
        var unused = answer.test(ticket);
    }

    /** A command whose payload is the part that is meant for the service under test. */
    static final class OfCommand extends RecordingStep implements Command {
        private final Command command;
        private final byte[] payload;
        private final LongSupplier park;

        OfCommand(Command command, LongSupplier park, LongPredicate answer) {
            super(command, answer);
            this.command = command;
            this.payload = CallSpec.body(command.payload());
            this.park = park;
        }

        @Override
        public byte[] payload() {
            return payload;
        }

        @Override
        public String caller() {
            return command.caller();
        }

        @Override
        public boolean byAdministrator() {
            return command.byAdministrator();
        }

        @Override
        public long session() {
            return command.session();
        }

        @Override
        public int maxResultBytes() {
            return command.maxResultBytes();
        }

        @Override
        public long park() {
            super.actions.append(", parked");
            return park.getAsLong();
        }
    }
}
