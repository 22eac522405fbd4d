package io.quorate.testkit.simulation.service;

import io.quorate.Command;
import io.quorate.DeniedException;
import io.quorate.DirectCall;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.testkit.simulation.check.StateTree;
import io.quorate.testkit.simulation.world.EventQueue;
import io.quorate.testkit.solo.SoloReplica;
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
 * <p>Each request is a {@link CallSpec}, which says how long the call takes and how it ends. The service can also carry a
 * copy of a user's service, to which it passes every call.
 */
public final class HashService implements Service {
    /**
     * The parts of a simulation's setup that concern the service.
     *
     * @param stateBytes the size of the filler in a snapshot
     * @param extraParkedMillis how much longer than usual a command stays parked
     * @param barredFromBackups the identity that may not fetch backups, or an empty string
     */
    public record Options(int stateBytes, int extraParkedMillis, boolean executesEarly, String barredFromBackups) {}

    public static final int VERSION = 3;
    /** Comes before the state in a snapshot, so that the state can be found inside a checkpoint. */
    private static final long MARKER = 0x4a6f75726e616c21L;

    public static final int LONGEST_PARKED_MILLIS = 3000;

    private final StateTree stateTree;
    private final Options options;
    private final EventQueue schedule;
    private final IntConsumer takeMillis;
    private final IntSupplier snapshotMillis;
    private final @Nullable TestedServiceCopy copy;
    private final HashServiceParkedCommands parked;
    private long state = StateTree.EMPTY;
    /** Filler that gives snapshots their size. No command reads it, so a forgery in it shows only in digests. */
    private byte[] filler;

    public HashService(
            Options options,
            StateTree stateTree,
            EventQueue schedule,
            @Nullable TestedServiceCopy copy,
            IntConsumer takeMillis,
            IntSupplier snapshotMillis) {
        this.options = options;
        this.stateTree = stateTree;
        this.schedule = schedule;
        this.copy = copy;
        parked = new HashServiceParkedCommands(stateTree, LONGEST_PARKED_MILLIS + options.extraParkedMillis());
        this.takeMillis = takeMillis;
        this.snapshotMillis = snapshotMillis;
        filler = padded(1, options.stateBytes());
    }

    public long state() {
        return state;
    }

    /** Replaces the state without the replica's knowledge, to simulate corruption. */
    public void plant(long wrongState) {
        state = wrongState;
    }

    @Override
    public byte[] execute(Command command) {
        byte[] payload = command.payload();
        CallSpec spec = begin(RequestKind.COMMAND, payload);
        long call = CallSpec.call(payload);
        require(!parked.isAnyDue(command.time()), command);
        state = stateTree.extend(
                state,
                new StateTree.Step(
                        call,
                        command.caller(),
                        CallSpec.checksum(payload),
                        command.position(),
                        command.time().toEpochMilli(),
                        command.random().nextLong()));
        if (copy != null) {
            LongSupplier park = () -> park(command, call, spec, HashServiceParkedCommands.NEVER);
            if (copy.execute(new RecordingStep.OfCommand(command, park, answerer(command)), state)) {
                parked.answer(command.position(), state, command);
            }
        } else if (spec.ending() == CallSpec.Ending.PARKS) {
            Instant due = command.time()
                    .plusMillis(
                            1 + options.extraParkedMillis() + command.random().nextInt(LONGEST_PARKED_MILLIS));
            command.setTimer(park(command, call, spec, due.toEpochMilli()), due);
        } else if (spec.ending() == CallSpec.Ending.WAKES && parked.oldest() != 0) {
            command.cancelTimer(parked.oldest());
            require(parked.answerInTime(parked.oldest(), state, command), command);
        }
        return end(spec, payload);
    }

    private long park(Command command, long call, CallSpec spec, long dueMillis) {
        long ticket = command.park();
        parked.add(ticket, call, spec.replyBytes(), dueMillis);
        stateTree.onParked(call);
        return ticket;
    }

    private LongPredicate answerer(Step step) {
        return ticket -> parked.answer(ticket, state, step);
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        if (copy != null) {
            notice("a new cluster", step, (service, seen) -> service.onNewCluster(SoloReplica.EVERY_CLIENT, seen));
        }
    }

    @Override
    public void onTimer(long timer, Step step) {
        notice("timer " + timer, step, (service, seen) -> service.onTimer(timer, seen));
        if (copy == null) {
            require(parked.isDue(timer, step.time()) && parked.answerInTime(timer, state, step), step);
        }
    }

    @Override
    public void onAbandoned(long ticket, Step step) {
        require(parked.abandon(ticket), step);
        notice("abandoned ticket " + ticket, step, (service, seen) -> service.onAbandoned(ticket, seen));
        if (copy == null) {
            step.cancelTimer(ticket);
        }
    }

    @Override
    public void onSessionEnd(long session, Step step) {
        notice("the end of session " + session, step, (service, seen) -> service.onSessionEnd(session, seen));
    }

    private void notice(String what, Step step, BiConsumer<Service, Step> delivery) {
        state = stateTree.extend(state, StateTree.Step.notice(what, step));
        if (copy != null) {
            copy.tell(what, delivery, new RecordingStep(step, answerer(step)), state);
        }
    }

    /**
     * Records in the state that the library mishandled a timer or a parked command. It does not fail the run at once,
     * because this may happen on a forged state that is then thrown away.
     */
    private void require(boolean kept, Step step) {
        if (!kept) {
            state = stateTree.extend(state, StateTree.Step.notice(StateTree.BROKEN_PROMISE, step));
        }
    }

    @Override
    public byte[] query(Query query) {
        byte[] payload = query.payload();
        CallSpec spec = begin(RequestKind.QUERY, payload);
        if (copy != null) {
            copy.query(query, state);
        }
        return end(spec, payload);
    }

    /**
     * Answers with the state at the time of the call. The answer comes later, as from a thread of the service, unless
     * the call asks to block the execution thread.
     */
    @Override
    public void onDirectCall(DirectCall call) {
        CallSpec spec = CallSpec.parse(RequestKind.QUERY, call.payload());
        byte[] result = result(CallSpec.call(call.payload()), state, spec.replyBytes());
        if (spec.ending() == CallSpec.Ending.BLOCKS) {
            takeMillis.accept(spec.millis());
            call.reply(result);
        } else {
            schedule.afterMillis(spec.millis(), () -> call.reply(result));
        }
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        out.write(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(MARKER)
                .putLong(state)
                .array());
        parked.write(new DataOutputStream(out));
        takeMillis.accept(snapshotMillis.getAsInt());
        out.write(copy == null ? filler : copy.snapshot(state));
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
        parked.read(fields);
        takeMillis.accept(snapshotMillis.getAsInt());
        if (copy == null) {
            fields.readFully(filler);
        } else {
            copy.restore(fields.readAllBytes(), restored);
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
        return copy == null ? options.executesEarly() : copy.executesEarly();
    }

    /** Returns the offset of the state in a checkpoint's bytes, or -1 if it is not there. */
    public static int find(byte[] checkpoint) {
        ByteBuffer bytes = ByteBuffer.wrap(checkpoint);
        for (int i = 0; i + 2 * Long.BYTES <= checkpoint.length; i++) {
            if (checkpoint[i] == (byte) (MARKER >>> 56) && bytes.getLong(i) == MARKER) {
                return i + Long.BYTES;
            }
        }
        return -1;
    }

    /** Returns the result that a call gets in this state: the state, the call's number and padding. */
    public static byte[] result(long call, long state, int paddingBytes) {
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

    private CallSpec begin(RequestKind operation, byte[] payload) {
        CallSpec spec = CallSpec.parse(operation, payload);
        takeMillis.accept(spec.millis());
        if (spec.ending() == CallSpec.Ending.POISONS) {
            throw new StackOverflowError("thrown as asked");
        }
        if (spec.ending() == CallSpec.Ending.DENIES) {
            throw new DeniedException("denied as asked");
        }
        return spec;
    }

    private byte[] end(CallSpec spec, byte[] payload) {
        long call = CallSpec.call(payload);
        // A service may change the payload. Doing so here checks that the change never reaches the log.
        Arrays.fill(payload, (byte) 0);
        return switch (spec.ending()) {
            case FAILS -> throw new ServiceException(Long.toString(state));
            case THROWS -> throw new IllegalStateException("thrown as asked");
            default -> result(call, state, spec.replyBytes());
        };
    }
}
