package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.RefusedException;
import io.quorate.accounting.Holdings;
import io.quorate.chain.HeapShares;
import io.quorate.chain.Limits;
import io.quorate.chain.Slot;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Source;
import io.quorate.message.Result;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that the service has seen a command from, and their parked commands. Only these sessions' ends are
 * reported to the service.
 *
 * <p>This is replicated state, so every replica must refuse the same commands. Its limits therefore follow the agreed
 * heap and not the local one. Before a heap is agreed, release 1.0.0's fixed limits apply.
 */
final class Parking {
    static final int SESSION_COMMANDS = 16_384;
    static final int IDENTITY_COMMANDS = 65_536;
    static final int TOTAL_COMMANDS = 262_144;
    static final long IDENTITY_BYTES = 64L * Limits.MIB;
    static final long TOTAL_BYTES = 256L * Limits.MIB;

    private record Known(Origin origin, NavigableMap<Slot, Parked> parked, NavigableMap<Slot, Parked> answered) {}

    private final NavigableMap<Long, Known> sessions = new TreeMap<>();
    private final Map<Long, Parked> byTicket = new HashMap<>();
    private final Holdings<String> counts = Holdings.byName();
    private final Holdings<String> answerBytes = Holdings.byName();

    void meet(Origin origin) {
        if (!sessions.containsKey(origin.number())) {
            sessions.put(origin.number(), new Known(origin, new TreeMap<>(), new TreeMap<>()));
        }
    }

    int count() {
        return byTicket.size();
    }

    long answerBytes() {
        return answerBytes.total();
    }

    boolean knows(long session) {
        return sessions.containsKey(session);
    }

    List<Origin> origins() {
        return sessions.values().stream().map(Known::origin).toList();
    }

    /** The session's commands, oldest first. */
    Collection<Parked> of(long session) {
        Known known = sessions.get(session);
        return known == null ? List.of() : known.parked.values();
    }

    /** The session's commands that have an answer, oldest first. */
    Collection<Parked> answered(long session) {
        Known known = sessions.get(session);
        return known == null ? List.of() : known.answered.values();
    }

    /** Whether the session has a command without an answer. */
    boolean isWaiting(long session) {
        return of(session).size() > answered(session).size();
    }

    @Nullable
    Parked find(long session, Slot slot) {
        Known known = sessions.get(session);
        return known == null ? null : known.parked.get(slot);
    }

    @Nullable
    Parked find(long ticket) {
        return byTicket.get(ticket);
    }

    void requireRoom(Origin origin, @Nullable HeapShares heap) {
        String identity = origin.identity();
        long most = heap == null ? TOTAL_COMMANDS : heap.parkedCommands();
        if (of(origin.number()).size() >= SESSION_COMMANDS
                || counts.of(identity) >= IDENTITY_COMMANDS
                || (heap == null ? counts.total() >= most : !counts.hasRoom(identity, 1, most))) {
            throw new RefusedException("Too many commands wait already: a session may have " + SESSION_COMMANDS
                    + ", an identity " + IDENTITY_COMMANDS + " and the cluster " + most);
        }
    }

    void add(Parked command) {
        sessionOf(command).parked.put(command.slot, command);
        if (command.answer != null) {
            sessionOf(command).answered.put(command.slot, command);
        }
        byTicket.put(command.ticket, command);
        account(command, 1, command.bytes());
    }

    /**
     * Whether another answer may be kept. The last one may exceed the limits, so that a result of any allowed size
     * fits.
     */
    boolean hasRoomToAnswer(Parked command, int bytes, @Nullable HeapShares heap) {
        String identity = command.origin.identity();
        return answerBytes.of(identity) < IDENTITY_BYTES
                && (heap == null
                        ? answerBytes.total() < TOTAL_BYTES
                        : answerBytes.hasRoom(identity, bytes, heap.lateAnswerBytes()));
    }

    void answer(Parked command, Result result, long instance) {
        command.answer = new Part(0, result.toBytes());
        command.answeredInstance = instance;
        sessionOf(command).answered.put(command.slot, command);
        account(command, 0, command.bytes());
    }

    void remove(Parked command) {
        sessionOf(command).parked.remove(command.slot);
        sessionOf(command).answered.remove(command.slot);
        byTicket.remove(command.ticket);
        account(command, -1, -command.bytes());
    }

    /** Removes a session, and returns the commands that it still had. */
    List<Parked> forget(long session) {
        List<Parked> left = List.copyOf(of(session));
        left.forEach(this::remove);
        sessions.remove(session);
        return left;
    }

    private Known sessionOf(Parked command) {
        return requireNonNull(sessions.get(command.origin.number()));
    }

    private void account(Parked command, int commands, long change) {
        counts.add(command.origin.identity(), commands);
        answerBytes.add(command.origin.identity(), change);
    }

    /**
     * Writes the sessions and their commands. A backup omits the answered commands, which are kept only for their
     * clients.
     */
    void write(OutputStream out, boolean withAnswered) throws IOException {
        Records.write(out, sink -> sink.putInt(sessions.size()));
        for (Known known : sessions.values()) {
            List<Parked> commands = known.parked.values().stream()
                    .filter(command -> withAnswered || command.answer == null)
                    .toList();
            Records.write(out, sink -> sink.put(known.origin).putInt(commands.size()));
            for (Parked command : commands) {
                Records.write(
                        out,
                        sink -> sink.putLong(command.ticket).put(command.slot).putLong(command.answeredInstance));
                Records.writeBytes(out, command.answer == null ? new byte[0] : command.answer.bytes());
            }
        }
    }

    void read(InputStream in) throws IOException, MalformedException {
        for (int left = Records.read(in, Integer.BYTES, Source::getInt); left > 0; left--) {
            Source source = new Source(ByteBuffer.wrap(Records.readBytes(in, 1024)));
            Origin origin = Origin.decode(source);
            Source.require(!knows(origin.number()), "a session is listed twice");
            meet(origin);
            for (int commands = source.getCount(SESSION_COMMANDS); commands > 0; commands--) {
                add(readCommand(in, origin));
            }
        }
    }

    private Parked readCommand(InputStream in, Origin origin) throws IOException, MalformedException {
        Source source = new Source(ByteBuffer.wrap(Records.readBytes(in, 1024)));
        Parked command = new Parked(source.getNatural(), origin, Slot.decode(source));
        Source.require(
                find(command.ticket) == null && find(origin.number(), command.slot) == null,
                "a parked command is listed twice");
        command.answeredInstance = source.getNatural();
        byte[] answer = Records.readBytes(in, Limits.frameBytes(Limits.REQUEST_BYTES));
        command.answer = answer.length == 0 ? null : new Part(0, answer);
        return command;
    }
}
