package io.quorate.testkit.simulation;

import io.quorate.Command;
import io.quorate.DeniedException;
import io.quorate.DirectCall;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.chain.Operation;
import io.quorate.testkit.simulation.check.Histories;
import io.quorate.testkit.simulation.world.Schedule;
import io.quorate.testkit.solo.Solo;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The service that simulated replicas run. Its state is a hash of every command and notice so far, including the
 * caller, position, time and random number that each was given. Every result contains that state, so one wrong step on
 * one replica shows in all its later results.
 *
 * <p>Each request is a {@link Job}, which says how long the call takes and how it ends. The service can also carry a
 * copy of a user's service, to which it passes every call.
 */
final class HashService implements Service {
    /**
     * The parts of a simulation's setup that concern the service.
     *
     * @param stateBytes the size of the filler in a snapshot
     * @param extraParkedMillis how much longer than usual a command stays parked
     * @param barredFromBackups the identity that may not fetch backups, or an empty string
     */
    record Options(int stateBytes, int extraParkedMillis, boolean executesEarly, String barredFromBackups) {}

    static final int VERSION = 3;
    /** Comes before the state in a snapshot, so that the state can be found inside a checkpoint. */
    private static final long MARKER = 0x4a6f75726e616c21L;

    static final int LONGEST_PARKED_MILLIS = 3000;

    private final Histories histories;
    private final Options options;
    private final Schedule schedule;
    private final IntConsumer takeMillis;
    private final IntSupplier snapshotMillis;
    private final @Nullable GuestCopy guest;
    private final Waiters waiters;
    private long state = Histories.EMPTY;
    /** Filler that gives snapshots their size. No command reads it, so a forgery in it shows only in digests. */
    private byte[] ballast;

    HashService(
            Options options,
            Histories histories,
            Schedule schedule,
            @Nullable GuestCopy guest,
            IntConsumer takeMillis,
            IntSupplier snapshotMillis) {
        this.options = options;
        this.histories = histories;
        this.schedule = schedule;
        this.guest = guest;
        waiters = new Waiters(histories, LONGEST_PARKED_MILLIS + options.extraParkedMillis());
        this.takeMillis = takeMillis;
        this.snapshotMillis = snapshotMillis;
        ballast = padded(1, options.stateBytes());
    }

    long state() {
        return state;
    }

    /** Replaces the state without the replica's knowledge, to simulate corruption. */
    void plant(long wrongState) {
        state = wrongState;
    }

    @Override
    public byte[] execute(Command command) {
        byte[] payload = command.payload();
        Job job = begin(Operation.COMMAND, payload);
        long call = Job.call(payload);
        require(!waiters.isAnyDue(command.time()), command);
        state = histories.extend(
                state,
                new Histories.Step(
                        call,
                        command.caller(),
                        Job.checksum(payload),
                        command.position(),
                        command.time().toEpochMilli(),
                        command.random().nextLong()));
        if (guest != null) {
            LongSupplier park = () -> park(command, call, job, Waiters.NEVER);
            if (guest.execute(new GuestStep.OfCommand(command, park, answerer(command)), state)) {
                waiters.answer(command.position(), state, command);
            }
        } else if (job.ending() == Job.Ending.PARKS) {
            Instant due = command.time()
                    .plusMillis(
                            1 + options.extraParkedMillis() + command.random().nextInt(LONGEST_PARKED_MILLIS));
            command.setTimer(park(command, call, job, due.toEpochMilli()), due);
        } else if (job.ending() == Job.Ending.WAKES && waiters.oldest() != 0) {
            command.cancelTimer(waiters.oldest());
            require(waiters.answerInTime(waiters.oldest(), state, command), command);
        }
        return end(job, payload);
    }

    private long park(Command command, long call, Job job, long dueMillis) {
        long ticket = command.park();
        waiters.add(ticket, call, job.replyBytes(), dueMillis);
        histories.onParked(call);
        return ticket;
    }

    private LongPredicate answerer(Step step) {
        return ticket -> waiters.answer(ticket, state, step);
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        if (guest != null) {
            notice("a new cluster", step, (service, seen) -> service.onNewCluster(Solo.EVERY_CLIENT, seen));
        }
    }

    @Override
    public void onTimer(long timer, Step step) {
        notice("timer " + timer, step, (service, seen) -> service.onTimer(timer, seen));
        if (guest == null) {
            require(waiters.isDue(timer, step.time()) && waiters.answerInTime(timer, state, step), step);
        }
    }

    @Override
    public void onAbandoned(long ticket, Step step) {
        require(waiters.abandon(ticket), step);
        notice("abandoned ticket " + ticket, step, (service, seen) -> service.onAbandoned(ticket, seen));
        if (guest == null) {
            step.cancelTimer(ticket);
        }
    }

    @Override
    public void onSessionEnd(long session, Step step) {
        notice("the end of session " + session, step, (service, seen) -> service.onSessionEnd(session, seen));
    }

    private void notice(String what, Step step, BiConsumer<Service, Step> forGuest) {
        state = histories.extend(state, Histories.Step.notice(what, step));
        if (guest != null) {
            guest.tell(what, forGuest, new GuestStep(step, answerer(step)), state);
        }
    }

    /**
     * Records in the state that the library mishandled a timer or a parked command. It does not fail the run at once,
     * because this may happen on a forged state that is then thrown away.
     */
    private void require(boolean kept, Step step) {
        if (!kept) {
            state = histories.extend(state, Histories.Step.notice(Histories.BROKEN_PROMISE, step));
        }
    }

    @Override
    public byte[] query(Query query) {
        byte[] payload = query.payload();
        Job job = begin(Operation.QUERY, payload);
        if (guest != null) {
            guest.query(query, state);
        }
        return end(job, payload);
    }

    /**
     * Answers with the state at the time of the call. The answer comes later, as from a thread of the service, unless
     * the call asks to block the execution thread.
     */
    @Override
    public void onDirectCall(DirectCall call) {
        Job job = Job.parse(Operation.QUERY, call.payload());
        byte[] result = result(Job.call(call.payload()), state, job.replyBytes());
        if (job.ending() == Job.Ending.BLOCKS) {
            takeMillis.accept(job.millis());
            call.reply(result);
        } else {
            schedule.afterMillis(job.millis(), () -> call.reply(result));
        }
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        out.write(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(MARKER)
                .putLong(state)
                .array());
        waiters.write(new DataOutputStream(out));
        takeMillis.accept(snapshotMillis.getAsInt());
        out.write(guest == null ? ballast : guest.snapshot(state));
    }

    @Override
    public void restore(InputStream in) throws IOException {
        DataInputStream fields = new DataInputStream(in);
        // Spoil the state first, so that a restore that fails cannot leave one that happens to be right.
        state = ~state;
        if (fields.readLong() != MARKER) {
            throw new IOException("This is no snapshot of this service");
        }
        long restored = fields.readLong();
        waiters.read(fields);
        takeMillis.accept(snapshotMillis.getAsInt());
        if (guest == null) {
            fields.readFully(ballast);
        } else {
            guest.restore(fields.readAllBytes(), restored);
        }
        state = restored;
    }

    @Override
    public boolean mayBackUp(String caller) {
        return !caller.equals(options.barredFromBackups());
    }

    @Override
    public int version() {
        return VERSION;
    }

    @Override
    public boolean executesEarly() {
        return guest == null ? options.executesEarly() : guest.executesEarly();
    }

    /** Returns the offset of the state in a checkpoint's bytes, or -1 if it is not there. */
    static int find(byte[] checkpoint) {
        ByteBuffer bytes = ByteBuffer.wrap(checkpoint);
        for (int i = 0; i + 2 * Long.BYTES <= checkpoint.length; i++) {
            if (checkpoint[i] == (byte) (MARKER >>> 56) && bytes.getLong(i) == MARKER) {
                return i + Long.BYTES;
            }
        }
        return -1;
    }

    /** Returns the result that a call gets in this state: the state, the call's number and padding. */
    static byte[] result(long call, long state, int paddingBytes) {
        byte[] result = padded(call, 2 * Long.BYTES + paddingBytes);
        ByteBuffer.wrap(result).putLong(state).putLong(call);
        return result;
    }

    /** Returns padding that differs from offset to offset, so that a misplaced piece is noticed. */
    static byte[] padded(long salt, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        while (bytes.remaining() >= Long.BYTES) {
            bytes.putLong((salt + bytes.position()) * 0x9e3779b97f4a7c15L);
        }
        return bytes.array();
    }

    private Job begin(Operation operation, byte[] payload) {
        Job job = Job.parse(operation, payload);
        takeMillis.accept(job.millis());
        if (job.ending() == Job.Ending.POISONS) {
            throw new StackOverflowError("thrown as asked");
        }
        if (job.ending() == Job.Ending.DENIES) {
            throw new DeniedException("denied as asked");
        }
        return job;
    }

    private byte[] end(Job job, byte[] payload) {
        long call = Job.call(payload);
        // A service may change the payload. Doing so here checks that the change never reaches the log.
        Arrays.fill(payload, (byte) 0);
        return switch (job.ending()) {
            case FAILS -> throw new ServiceException(Long.toString(state));
            case THROWS -> throw new IllegalStateException("thrown as asked");
            default -> result(call, state, job.replyBytes());
        };
    }
}
