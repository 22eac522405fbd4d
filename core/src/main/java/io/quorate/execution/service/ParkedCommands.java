package io.quorate.execution.service;

import static java.util.Objects.requireNonNull;

import io.quorate.RefusedException;
import io.quorate.accounting.UsageByHolder;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.execution.results.ResultPart;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.RequestSlot;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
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
public final class ParkedCommands {
    public static final int SESSION_COMMANDS = 16_384;
    static final int IDENTITY_COMMANDS = 65_536;
    static final int TOTAL_COMMANDS = 262_144;
    static final long IDENTITY_BYTES = 64L * ProtocolLimits.MIB;
    static final long TOTAL_BYTES = 256L * ProtocolLimits.MIB;

    private record SessionEntry(
            CallerSession origin,
            NavigableMap<RequestSlot, ParkedCommand> parked,
            NavigableMap<RequestSlot, ParkedCommand> answered) {}

    private final NavigableMap<Long, SessionEntry> sessions = new TreeMap<>();
    private final Map<Long, ParkedCommand> byTicket = new HashMap<>();
    private final UsageByHolder<String> counts = UsageByHolder.byName();
    private final UsageByHolder<String> answerBytes = UsageByHolder.byName();

    void registerSession(CallerSession origin) {
        if (!sessions.containsKey(origin.number())) {
            sessions.put(origin.number(), new SessionEntry(origin, new TreeMap<>(), new TreeMap<>()));
        }
    }

    public int count() {
        return byTicket.size();
    }

    public long answerBytes() {
        return answerBytes.total();
    }

    boolean knows(long session) {
        return sessions.containsKey(session);
    }

    public List<CallerSession> origins() {
        return sessions.values().stream().map(SessionEntry::origin).toList();
    }

    /** The session's commands, oldest first. */
    public Collection<ParkedCommand> of(long session) {
        SessionEntry sessionEntry = sessions.get(session);
        return sessionEntry == null ? List.of() : sessionEntry.parked.values();
    }

    /** The session's commands that have an answer, oldest first. */
    public Collection<ParkedCommand> answered(long session) {
        SessionEntry sessionEntry = sessions.get(session);
        return sessionEntry == null ? List.of() : sessionEntry.answered.values();
    }

    /** Whether the session has a command without an answer. */
    public boolean isWaiting(long session) {
        return of(session).size() > answered(session).size();
    }

    @Nullable
    ParkedCommand find(long session, RequestSlot slot) {
        SessionEntry sessionEntry = sessions.get(session);
        return sessionEntry == null ? null : sessionEntry.parked.get(slot);
    }

    @Nullable
    ParkedCommand find(long ticket) {
        return byTicket.get(ticket);
    }

    void requireRoom(CallerSession origin, @Nullable HeapShares heap) {
        String identity = origin.identity();
        long most = heap == null ? TOTAL_COMMANDS : heap.parkedCommands();
        if (of(origin.number()).size() >= SESSION_COMMANDS
                || counts.of(identity) >= IDENTITY_COMMANDS
                || (heap == null ? counts.total() >= most : !counts.hasRoom(identity, 1, most))) {
            throw new RefusedException("Too many commands wait already: a session may have " + SESSION_COMMANDS
                    + ", an identity " + IDENTITY_COMMANDS + " and the cluster " + most);
        }
    }

    void add(ParkedCommand command) {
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
    boolean hasRoomToAnswer(ParkedCommand command, int bytes, @Nullable HeapShares heap) {
        String identity = command.origin.identity();
        return answerBytes.of(identity) < IDENTITY_BYTES
                && (heap == null
                        ? answerBytes.total() < TOTAL_BYTES
                        : answerBytes.hasRoom(identity, bytes, heap.lateAnswerBytes()));
    }

    public void answer(ParkedCommand command, RequestResult result, long instance) {
        command.answer = new ResultPart(0, result.toBytes());
        command.answeredInstance = instance;
        sessionOf(command).answered.put(command.slot, command);
        account(command, 0, command.bytes());
    }

    void remove(ParkedCommand command) {
        sessionOf(command).parked.remove(command.slot);
        sessionOf(command).answered.remove(command.slot);
        byTicket.remove(command.ticket);
        account(command, -1, -command.bytes());
    }

    /** Removes a session, and returns the commands that it still had. */
    List<ParkedCommand> forget(long session) {
        List<ParkedCommand> left = List.copyOf(of(session));
        left.forEach(this::remove);
        sessions.remove(session);
        return left;
    }

    private SessionEntry sessionOf(ParkedCommand command) {
        return requireNonNull(sessions.get(command.origin.number()));
    }

    private void account(ParkedCommand command, int commands, long change) {
        counts.add(command.origin.identity(), commands);
        answerBytes.add(command.origin.identity(), change);
    }

    /**
     * Writes the sessions and their commands. A backup omits the answered commands, which are kept only for their
     * clients.
     */
    void write(OutputStream out, boolean withAnswered) throws IOException {
        RecordStreams.write(out, writer -> writer.putInt(sessions.size()));
        for (SessionEntry sessionEntry : sessions.values()) {
            List<ParkedCommand> commands = sessionEntry.parked.values().stream()
                    .filter(command -> withAnswered || command.answer == null)
                    .toList();
            RecordStreams.write(out, writer -> writer.put(sessionEntry.origin).putInt(commands.size()));
            for (ParkedCommand command : commands) {
                RecordStreams.write(
                        out,
                        writer ->
                                writer.putLong(command.ticket).put(command.slot).putLong(command.answeredInstance));
                RecordStreams.writeBytes(out, command.answer == null ? new byte[0] : command.answer.bytes());
            }
        }
    }

    void read(InputStream in) throws IOException, MalformedException {
        for (int left = RecordStreams.read(in, Integer.BYTES, ByteReader::getInt); left > 0; left--) {
            ByteReader reader = new ByteReader(ByteBuffer.wrap(RecordStreams.readBytes(in, 1024)));
            CallerSession origin = CallerSession.decode(reader);
            ByteReader.require(!knows(origin.number()), "a session is listed twice");
            registerSession(origin);
            for (int commands = reader.getCount(SESSION_COMMANDS); commands > 0; commands--) {
                add(readCommand(in, origin));
            }
        }
    }

    private ParkedCommand readCommand(InputStream in, CallerSession origin) throws IOException, MalformedException {
        ByteReader reader = new ByteReader(ByteBuffer.wrap(RecordStreams.readBytes(in, 1024)));
        ParkedCommand command = new ParkedCommand(reader.getNatural(), origin, RequestSlot.decode(reader));
        ByteReader.require(
                find(command.ticket) == null && find(origin.number(), command.slot) == null,
                "a parked command is listed twice");
        command.answeredInstance = reader.getNatural();
        byte[] answer = RecordStreams.readBytes(in, ProtocolLimits.frameBytes(ProtocolLimits.REQUEST_BYTES));
        command.answer = answer.length == 0 ? null : new ResultPart(0, answer);
        return command;
    }
}
